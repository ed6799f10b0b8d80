starstream_test(lua_tests LINK starstream_lua)

# The Python package needs the sandbox in a shared module. This fails to link if it does not fit one.
add_library(lua_in_module MODULE module/entry.cpp)
target_link_libraries(lua_in_module PRIVATE starstream_lua)
add_dependencies(lua_tests lua_in_module)
