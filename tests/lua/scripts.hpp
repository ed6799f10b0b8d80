#pragma once

#include <string>
#include <utility>

#include "common/lua/values.hpp"

namespace starstream::lua::test {

/// The message that ends the script, or nothing if it runs.
inline std::string error_of(std::string_view text, Options options = {.name = "test.lua"}) {
    try {
        Sandbox(std::move(options)).run(text, {});
    } catch (const ScriptError& error) {
        return error.what();
    }
    return {};
}

inline double global_number(Sandbox& sandbox, const char* name) {
    double value = 0;
    sandbox.protect([&](lua_State* state) {
        lua_getglobal(state, name);
        value = number_at(state, -1, name);
    });
    return value;
}

}  // namespace starstream::lua::test
