// Enumerations that scripts give as strings, in any letter case.
#pragma once

#include <fmt/core.h>

#include <string>

#include "common/lua/values.hpp"
#include "common/text_input.hpp"

namespace starstream::nbody::binding {

template <class Enum>
struct Spelling {
    const char* name;
    Enum value;
};

/// The value that the string at the top of the stack spells.
[[nodiscard]] auto spelled_value(lua_State* state, const auto& spellings, std::string_view what) {
    const std::string_view text = lua::string_at(state, -1, what);
    std::string choices;
    for (const auto& spelling : spellings) {
        if (lower_case(spelling.name) == lower_case(text)) return spelling.value;
        choices += fmt::format("{}{}", choices.empty() ? "" : ", ", spelling.name);
    }
    throw ScriptError(fmt::format("{} is {}, which is none of {}", what, quote(text), choices));
}

}  // namespace starstream::nbody::binding
