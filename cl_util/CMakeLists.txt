starstream_sources(sources *.cpp opencl/*.cpp)
add_library(starstream_cl_util STATIC ${sources})
target_link_libraries(starstream_cl_util PUBLIC starstream_common PRIVATE opencl_headers ${CMAKE_DL_LIBS})

if(starstream_has_cuda)
  set_source_files_properties(cuda/inventory.cpp PROPERTIES
                              COMPILE_DEFINITIONS STARSTREAM_OLDEST_CUDA_CAPABILITY=${oldest_cuda_capability})
  target_sources(starstream_cl_util PRIVATE
                 cuda/api.cpp cuda/context.cpp cuda/cuda_gpu.cpp cuda/inventory.cpp cuda/sequence.cpp)
  target_link_libraries(starstream_cl_util PRIVATE cuda_headers)
else()
  target_sources(starstream_cl_util PRIVATE cuda/absent.cpp)
endif()
