# GPU kernels: one text, compiled by nvcc during the build and by an OpenCL driver at run time.
set(STARSTREAM_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO (if nvcc is found), ON or OFF")
set_property(CACHE STARSTREAM_CUDA PROPERTY STRINGS AUTO ON OFF)

# Machine code runs on later minor versions of its architecture, so one for each major version is
# enough; 8.6 and 8.9 schedule single precision differently. PTX covers cards newer than the toolkit.
function(starstream_cuda_architectures nvcc result)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(FILTER known INCLUDE REGEX "^(75|86|89|[89]0|[1-9][0-9]0)$")
  list(SORT known COMPARE NATURAL)
  list(POP_BACK known newest)
  list(TRANSFORM known APPEND -real)
  set(${result} ${known} ${newest} PARENT_SCOPE)
endfunction()

set(starstream_has_cuda OFF)
if(STARSTREAM_CUDA)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc
               HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    set(starstream_has_cuda ON)
  elseif(NOT STARSTREAM_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "STARSTREAM_CUDA is on, but nvcc was not found: set CMAKE_CUDA_COMPILER")
  endif()
endif()

if(starstream_has_cuda)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    starstream_cuda_architectures(${CMAKE_CUDA_COMPILER} architectures)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures" FORCE)
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # cl_util links the static runtime
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  # Diagnostic 177 is an unused function: a kernel file uses only part of each shared header.
  set(cuda_flags -fmad=false -ftz=false -prec-div=true -prec-sqrt=true -Xcudafe=--diag_suppress=177)
  if(STARSTREAM_WERROR)
    list(APPEND cuda_flags -Werror=all-warnings)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
  message(STATUS "CUDA back end: architectures ${CMAKE_CUDA_ARCHITECTURES}")
else()
  message(STATUS "CUDA back end: off")
endif()

# starstream_kernels(TARGET NAME name SOURCE file.cl KERNELS kernel...)
#
# Adds to TARGET the function `const starstream::cl_util::KernelSource& starstream::kernels::name()`,
# which its user declares. It holds the file's text with its #include "..." lines expanded from the
# repository's root, for OpenCL, and the same text compiled by nvcc where the CUDA Toolkit is found.
function(starstream_kernels target)
  cmake_parse_arguments(arg "" "NAME;SOURCE" "KERNELS" ${ARGN})
  get_filename_component(source ${arg_SOURCE} ABSOLUTE)
  file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${source})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}_kernels)
  set(templates ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels)

  add_custom_command(
    OUTPUT ${stem}.inc
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DSOURCE=${source} -DOUTPUT=${stem}.inc
            -P ${templates}/embed.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/${source} ${templates}/embed.cmake
    DEPFILE ${stem}.inc.d
    COMMENT "Embedding ${source}"
    VERBATIM)

  set(addresses "")
  set(entries "")
  set(count 0)
  if(starstream_has_cuda)
    foreach(kernel IN LISTS arg_KERNELS)
      string(APPEND addresses "    reinterpret_cast<const void*>(&::${kernel}),\n")
      string(APPEND entries "        {\"${kernel}\", ${arg_NAME}_cuda_function(${count})},\n")
      math(EXPR count "${count} + 1")
    endforeach()
    configure_file(${templates}/functions.cu.in ${stem}_cuda.cu @ONLY)
    target_sources(${target} PRIVATE ${stem}_cuda.cu)
  endif()
  configure_file(${templates}/source.cpp.in ${stem}.cpp @ONLY)
  target_sources(${target} PRIVATE ${stem}.cpp ${stem}.inc)
  set_source_files_properties(${stem}.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(${target} PRIVATE starstream_cl_util)
endfunction()
