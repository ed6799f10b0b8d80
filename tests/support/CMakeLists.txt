starstream_library(starstream_test_support LINK starstream_cl_util)

add_library(faulty_opencl MODULE faulty_opencl/layer.cpp)
target_link_libraries(faulty_opencl PRIVATE opencl_headers)
set_target_properties(faulty_opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(kill_in_write MODULE kill_in_write/preload.cpp)
target_link_libraries(kill_in_write PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(kill_in_write PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(inexact_fma MODULE inexact_fma/preload.cpp)
set_target_properties(inexact_fma PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
