// The parts that Sandbox is set up from.
#pragma once

#include <lua.hpp>
#include <string_view>

#include "common/lua/file_access.hpp"

namespace starstream::lua {

/// Opens Lua's own libraries, without what a remote script must not have, and meters the rest.
void open_standard_libraries(lua_State* state, bool debug_libraries);

/// Makes the debug libraries reach every named file through `access`, which must outlive the state.
void guard_file_functions(lua_State* state, const FileAccess& access);

/// Sets the global mathematical functions and constants, and `map`, `foldl` and `zipWith`.
void open_mathematics(lua_State* state);

/// The value of `x ^ y` and of `pow(x, y)`.
double power(double x, double y);

/// A script file's text, less any byte order mark and `#!` line. Its lines keep their numbers.
[[nodiscard]] std::string_view without_preamble(std::string_view text);

/// As luaL_loadbuffer, for source text only.
int load_source(lua_State* state, std::string_view text, const char* chunk_name);

}  // namespace starstream::lua
