if(NOT starstream_has_cuda)
  return()
endif()

# The tests link it under the driver's name, so that it is the library which cl_util opens.
add_library(stand_in_cuda SHARED stand_in/driver.cpp)
target_link_libraries(stand_in_cuda PUBLIC cuda_headers)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default)

starstream_test(cuda_driver_tests LINK stand_in_cuda)
starstream_kernels(cuda_driver_tests NAME probe SOURCE ../cl_util/probe.cl)
