# The distribution's static Lua 5.1, in its C++ build so that its errors unwind the stack. A copy of
# the archive has its calls into the C library renamed to those of redirects.cpp.
find_path(LUA_INCLUDE_DIR lua.hpp PATH_SUFFIXES lua5.1 REQUIRED)
find_library(LUA_STATIC_LIBRARY liblua5.1-c++.a REQUIRED)

set(archive ${CMAKE_CURRENT_BINARY_DIR}/liblua_redirected.a)
set(renamings ${CMAKE_CURRENT_SOURCE_DIR}/redirects.txt)
add_custom_command(
  OUTPUT ${archive}
  COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${renamings} ${LUA_STATIC_LIBRARY} ${archive}
  DEPENDS ${LUA_STATIC_LIBRARY} ${renamings}
  VERBATIM)
add_custom_target(lua_redirected DEPENDS ${archive})

starstream_library(starstream_lua LINK ${archive} starstream_common ${CMAKE_DL_LIBS})
add_dependencies(starstream_lua lua_redirected)
target_include_directories(starstream_lua SYSTEM PUBLIC ${LUA_INCLUDE_DIR})
# The archive is compiled for executables. It fits a shared module once its symbols are hidden.
target_link_options(starstream_lua INTERFACE LINKER:--exclude-libs,liblua_redirected.a)
