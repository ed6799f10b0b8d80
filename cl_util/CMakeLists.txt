# OpenCL's headers only: the loader is opened at run time, so that the programs start without one.
find_path(OPENCL_HEADERS CL/cl.h REQUIRED NO_CMAKE_FIND_ROOT_PATH PATHS /usr/include)

file(GLOB sources CONFIGURE_DEPENDS *.cpp opencl/*.cpp)
add_library(starstream_cl_util STATIC ${sources})
target_link_libraries(starstream_cl_util PUBLIC starstream_common PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(starstream_cl_util SYSTEM PRIVATE ${OPENCL_HEADERS})
