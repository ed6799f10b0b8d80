starstream_test(cl_util_tests LINK starstream_cl_util)
starstream_kernels(cl_util_tests NAME probe SOURCE probe.cl)
add_dependencies(cl_util_tests faulty_opencl)
target_compile_definitions(cl_util_tests PRIVATE FAULTY_OPENCL_LAYER="$<TARGET_FILE:faulty_opencl>")
