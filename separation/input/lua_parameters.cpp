// Lua parameter files: a script that leaves its values in globals.
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "common/error_context.hpp"
#include "common/log.hpp"
#include "common/lua/values.hpp"
#include "separation/input/formats.hpp"
#include "separation/model/densities.h"

namespace starstream::separation {
namespace {

/// A parameter file is a few tables, so a runaway one is stopped within a second.
constexpr lua::Limits script_limits = {.steps = 20'000'000, .memory = std::size_t{64} << 20};

/// Pushes a global and returns its index, or 0 if it is nil.
int push_global(lua_State* state, const char* name) {
    lua_getglobal(state, name);
    return lua_isnil(state, -1) ? 0 : lua_gettop(state);
}

int push_required(lua_State* state, const char* name) {
    const int index = push_global(state, name);
    if (index == 0) throw ScriptError(fmt::format("the global '{}' is missing", name));
    return index;
}

/// The length of the list at `index`. Any other key is refused: it would be a forgotten pair of braces.
int list_length(lua_State* state, int index, const char* what, std::size_t most) {
    if (!lua_istable(state, index)) lua::refuse_type(state, index, what, "a list");
    std::size_t entries = 0;
    for (lua_pushnil(state); lua_next(state, index) != 0; lua_pop(state, 1)) {
        if (++entries > most)
            throw ScriptError(fmt::format("{} is over the limit of {} entries", what, most));
    }
    if (entries != lua_objlen(state, index)) {
        throw ScriptError(fmt::format("{} must be a list, with no gap and no named entry", what));
    }
    return static_cast<int>(entries);
}

/// Calls `read` with the fields of each table in a global list.
template <typename Read>
void read_list(lua_State* state, const char* global, std::size_t most, const lua::Names& names,
               const Read& read) {
    const int list = push_required(state, global);
    const int length = list_length(state, list, global, most);
    for (int i = 1; i <= length; ++i) {
        lua_rawgeti(state, list, i);
        const std::string what = fmt::format("{}[{}]", global, i);
        if (!lua_istable(state, -1)) lua::refuse_type(state, list + 1, what, "a table");
        read(lua::Keys(state, list + 1, what, names));
        lua_settop(state, list);
    }
}

/// defaultArgMapping(list): q, f, and then each stream's six values.
int map_arguments(lua_State* state) {
    const char* const what = "the argument of defaultArgMapping";
    lua::expect_arguments(state, "defaultArgMapping", 1);
    const int length = list_length(state, 1, what, 2 + stream_fields.size() * limits::streams);
    if (length % 6 != 2) {
        throw ScriptError(fmt::format("{} has {} values, not 2 and then 6 for each stream", what, length));
    }
    int taken = 0;
    const auto take_field = [&](const char* name) {
        lua_rawgeti(state, 1, ++taken);
        const double value =
            lua::number_at(state, lua_gettop(state), fmt::format("value {} of {}", taken, what));
        lua_pop(state, 1);
        lua_pushnumber(state, value);
        lua_setfield(state, -2, name);
    };
    lua_newtable(state);
    take_field("q");
    take_field("epsilon");
    lua_setglobal(state, "background");
    lua_newtable(state);
    for (int stream = 1; stream <= length / 6; ++stream) {
        lua_newtable(state);
        for (const auto& field : stream_fields) take_field(field.first);
        lua_rawseti(state, -2, stream);
    }
    lua_setglobal(state, "streams");
    return 0;
}

/// Returns whether it is the old model.
bool read_background(lua_State* state, const std::string& name, Background& background) {
    static const lua::Names names = {"epsilon", "q", "r0", "innerPower", "outerPower", "a", "b", "c"};
    const int table = push_required(state, "background");
    if (!lua_istable(state, table)) lua::refuse_type(state, table, "background", "a table");
    const lua::Keys keys(state, table, "background", names);
    const bool old_model = keys.has("r0") && !keys.has("epsilon");
    if (old_model) {
        background.r0 = keys.number("r0");
    } else {
        background.f = keys.number("epsilon");
        if (keys.number("r0", standard_r0) != standard_r0) {
            log::warning(
                fmt::format("{}: ignoring r0, which is {} when epsilon is given", name, standard_r0));
        }
    }
    background.q = keys.number("q");
    background.inner_power = keys.number("innerPower", 1);
    background.outer_power = keys.number("outerPower", 1);
    background.a = keys.number("a", 0);
    background.b = keys.number("b", 0);
    background.c = keys.number("c", 0);
    return old_model;
}

Range read_range(const lua::Keys& keys, const std::string& axis) {
    const std::string steps = axis + "_steps";
    return {keys.number((axis + "_min").c_str()), keys.number((axis + "_max").c_str()),
            static_cast<int>(
                lua::whole_number(keys.number(steps.c_str()), keys.label(steps.c_str()), 1, limits::steps))};
}

int read_integer(lua_State* state, int index, const char* name) {
    return static_cast<int>(lua::whole_number(lua::number_at(state, index, name), name,
                                              std::numeric_limits<int>::min(),
                                              std::numeric_limits<int>::max()));
}

Parameters read_globals(lua_State* state, const std::string& name) {
    static const lua::Names stream_names = {"epsilon", "mu", "r", "theta", "phi", "sigma"};
    static const lua::Names area_names = {"r_min",    "r_max",  "r_steps", "mu_min",  "mu_max",
                                          "mu_steps", "nu_min", "nu_max",  "nu_steps"};
    Parameters result;
    result.survey.wedge = read_integer(state, push_required(state, "wedge"), "wedge");
    if (const int index = push_global(state, "convolve"))
        result.survey.convolve = read_integer(state, index, "convolve");
    if (const int index = push_global(state, "sun_r0");
        index != 0 && lua::to_number(state, index) != SEP_SUN) {
        log::warning(fmt::format("{}: ignoring sun_r0; the Sun is at {} kpc", name, SEP_SUN));
    }
    const bool old_model = read_background(state, name, result.model.background);
    read_list(state, "streams", limits::streams, stream_names, [&](const lua::Keys& keys) {
        Stream& stream = result.model.streams.emplace_back();
        for (const auto& [field, member] : stream_fields) stream.*member = keys.number(field);
    });
    read_list(state, "area", limits::areas, area_names, [&](const lua::Keys& keys) {
        result.survey.areas.push_back(
            {read_range(keys, "r"), read_range(keys, "mu"), read_range(keys, "nu")});
    });
    result.free = usual_set(result.model, old_model);
    return result;
}

}  // namespace

Parameters parse_lua_parameters(std::string_view text, const std::string& name,
                                const std::vector<std::string>& arguments) {
    // Lua passes no more than about 8,000 arguments; a longer bundle must not fail a script that reads none.
    constexpr std::size_t most_arguments = 4096;
    lua::Sandbox sandbox({.name = name, .limits = script_limits});
    sandbox.protect([](lua_State* state) { lua::set_global(state, "defaultArgMapping", map_arguments); });
    sandbox.run(text, std::span(arguments).first(std::min(arguments.size(), most_arguments)));
    Parameters result;
    sandbox.protect([&](lua_State* state) { result = read_globals(state, name); });
    with_context(name, [&] {
        validate(result.survey);
        validate(result.model);
    });
    return result;
}

}  // namespace starstream::separation
