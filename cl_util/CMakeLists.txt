# OpenCL's headers only: the loader is opened at run time, so that the programs start without one.
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
add_library(opencl_headers INTERFACE)
target_include_directories(opencl_headers SYSTEM INTERFACE ${OPENCL_HEADERS})

file(GLOB sources CONFIGURE_DEPENDS *.cpp opencl/*.cpp)
add_library(starstream_cl_util STATIC ${sources})
target_link_libraries(starstream_cl_util PUBLIC starstream_common PRIVATE opencl_headers ${CMAKE_DL_LIBS})

if(starstream_has_cuda)
  # "native" and "all" name no number; a card that is too old then fails when a kernel is loaded.
  string(REGEX MATCHALL "[0-9]+" capabilities "${CMAKE_CUDA_ARCHITECTURES}")
  list(SORT capabilities COMPARE NATURAL)
  list(APPEND capabilities 0)
  list(GET capabilities 0 oldest)
  set_source_files_properties(cuda/inventory.cpp PROPERTIES
                              COMPILE_DEFINITIONS STARSTREAM_OLDEST_CUDA_CAPABILITY=${oldest})
  target_sources(starstream_cl_util PRIVATE cuda/inventory.cpp cuda/cuda_gpu.cpp cuda/sequence.cpp)
  target_link_libraries(starstream_cl_util PRIVATE CUDA::cudart_static)
else()
  target_sources(starstream_cl_util PRIVATE cuda/absent.cpp)
endif()
