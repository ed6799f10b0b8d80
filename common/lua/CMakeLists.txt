include(from_source.cmake)
starstream_library(starstream_lua LINK lua starstream_common)
# Lua calls back into redirects.cpp.
target_link_libraries(lua INTERFACE starstream_lua)
