# starstream_kernels(TARGET NAME name SOURCE file.cl KERNELS kernel...)
#
# Adds to TARGET the function `const starstream::cl_util::KernelSource& starstream::kernels::name()`.
# It holds the file's text with its #include "..." lines expanded, for OpenCL, and the same text
# compiled by nvcc where the CUDA Toolkit is found.
function(starstream_kernels target)
endfunction()
