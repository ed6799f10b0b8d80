# The target `lua`: Lua 5.1, compiled as C++ so that its errors unwind the stack, and with configuration.hpp.
starstream_source(lua)
file(GLOB lua_files RELATIVE ${lua_SOURCE_DIR}/src ${lua_SOURCE_DIR}/src/l*.[ch])
list(REMOVE_ITEM lua_files lua.c luac.c)
foreach(name IN LISTS lua_files)
  file(READ ${lua_SOURCE_DIR}/src/${name} text_of_${name})
endforeach()

function(lua_replace name old new)
  string(FIND "${text_of_${name}}" "${old}" place)
  if(place EQUAL -1)
    message(FATAL_ERROR "Lua's ${name} lacks: ${old}")
  endif()
  string(REPLACE "${old}" "${new}" text "${text_of_${name}}")
  set(text_of_${name} "${text}" PARENT_SCOPE)
endfunction()

string(APPEND text_of_luaconf.h "#include \"common/lua/configuration.hpp\"\n")
# A call with few arguments could overrun the stack (CVE-2014-5461).
lua_replace(ldo.c "p->maxstacksize);" "p->maxstacksize + p->numparams);")
# A long has 32 bits on Windows.
lua_replace(lbaselib.c "unsigned long n;" "unsigned long long n;")
# The conversions of string.format, like those that configuration.hpp defines.
lua_replace(lstrlib.c "(int)luaL_checknumber(L, arg)" "lua_host::whole<int>(luaL_checknumber(L, arg))")
lua_replace(lstrlib.c "(LUA_INTFRM_T)luaL_checknumber(L, arg)" "lua_host::whole<long long>(luaL_checknumber(L, arg))")
lua_replace(lstrlib.c "(unsigned LUA_INTFRM_T)luaL_checknumber(L, arg)" "lua_host::whole_unsigned(luaL_checknumber(L, arg))")

# One short pattern could match for ever, or recurse until the stack overflows. So the matcher counts its
# depth, and pays for each loop in steps of the script's limit.
lua_replace(lstrlib.c "  init: /*" "  const lua_host::Nesting nesting(ms->L);\n  init: lua_host::work(ms->L, 1); /*")
lua_replace(lstrlib.c "ep = classend(ms, p);" "ep = classend(ms, p); lua_host::work(ms->L, ep - p);")
lua_replace(lstrlib.c "&& singlematch(" "&& (lua_host::work(ms->L, ep - p), true) && singlematch(")
lua_replace(lstrlib.c "(++s < ms->src_end) {" "(++s < ms->src_end) { lua_host::work(ms->L, 1);")
lua_replace(lstrlib.c "memcmp(ms->capture" "(lua_host::scan(ms->L, len), true) && memcmp(ms->capture")
lua_replace(lstrlib.c "(ms->L, 3, &l);" "(ms->L, 3, &l); lua_host::work(ms->L, l);")
lua_replace(lstrlib.c "*lmemfind (" "*lmemfind (lua_State *L, ")
lua_replace(lstrlib.c "= lmemfind(" "= lmemfind(L, ")
lua_replace(lstrlib.c "      init++; " "      lua_host::scan(L, init - s1 + l2); init++; ")
lua_replace(lstrlib.c "return NULL;  /* not found */" "lua_host::scan(L, l1); return NULL;")
lua_replace(lstrlib.c "if (init < 0) init = 0;" "lua_host::scan(L, l2); if (init < 0) init = 0;")

set(folder ${CMAKE_CURRENT_BINARY_DIR}/source)
foreach(name IN LISTS lua_files)
  set(text "${text_of_${name}}")
  file(CONFIGURE OUTPUT ${folder}/${name} CONTENT "@text@" @ONLY)
endforeach()
file(CONFIGURE OUTPUT ${folder}/lua.hpp CONTENT "#include <lauxlib.h>\n#include <lualib.h>\n")

list(FILTER lua_files INCLUDE REGEX "\\.c$")
list(TRANSFORM lua_files PREPEND ${folder}/)
set_source_files_properties(${lua_files} PROPERTIES LANGUAGE CXX)
add_library(lua STATIC ${lua_files})
target_include_directories(lua SYSTEM PUBLIC ${folder})
target_compile_definitions(lua PRIVATE LUA_USELONGLONG $<IF:$<PLATFORM_ID:Windows>,LUA_WIN,LUA_USE_POSIX>)
# A script's indices can overflow Lua's ints, and its checks of bounds rely on their wrapping around.
target_compile_options(lua PRIVATE -w -fwrapv)
