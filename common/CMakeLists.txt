starstream_sources(sources *.cpp maths/*.cpp)
add_library(starstream_common STATIC ${sources})
target_link_libraries(starstream_common PUBLIC dsfmt fmt::fmt Threads::Threads xxhash)
if(WIN32)
  target_link_options(starstream_common INTERFACE LINKER:--undefined=fma)  # ours, before MinGW's is seen
endif()
add_subdirectory(lua)
