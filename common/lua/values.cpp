#include "common/lua/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/nan.hpp"
#include "common/text_input.hpp"

namespace starstream::lua {

void set_global(lua_State* state, const char* name, double value) {
    lua_pushnumber(state, value);
    lua_setglobal(state, name);
}

void set_global(lua_State* state, const char* name, Function function) {
    Sandbox::of(state).push(state, std::move(function));
    lua_setglobal(state, name);
}

void set_field(lua_State* state, const char* name, Function function) {
    Sandbox::of(state).push(state, std::move(function));
    lua_setfield(state, -2, name);
}

void intercept(lua_State* state, const char* name, std::function<void(lua_State*)> before) {
    lua_getfield(state, -1, name);
    const lua_CFunction original = lua_tocfunction(state, -1);
    lua_pop(state, 1);
    set_field(state, name, [original, before = std::move(before)](lua_State* caller) {
        before(caller);
        return original(caller);
    });
}

std::optional<double> to_number(lua_State* state, int index) {
    if (lua_isnumber(state, index) == 0) return std::nullopt;
    return lua_tonumber(state, index);
}

void refuse_type(lua_State* state, int index, std::string_view what, std::string_view expected) {
    std::string found = luaL_typename(state, index);
    if (lua_type(state, index) == LUA_TSTRING) {
        found = "the string " + quote(lua_tostring(state, index));
    } else if (luaL_getmetafield(state, index, "__name") != 0 && lua_isstring(state, -1) != 0) {
        found = lua_tostring(state, -1);
    }
    throw ScriptError(fmt::format("{} must be {}, not {}", what, expected, found));
}

double number_at(lua_State* state, int index, std::string_view what) {
    if (const std::optional<double> number = to_number(state, index)) return *number;
    refuse_type(state, index, what, "a number");
}

bool boolean_at(lua_State* state, int index, std::string_view what) {
    if (!lua_isboolean(state, index)) refuse_type(state, index, what, "a boolean");
    return lua_toboolean(state, index) != 0;
}

std::string_view string_at(lua_State* state, int index, std::string_view what) {
    std::size_t size = 0;
    const char* const text = lua_tolstring(state, index, &size);
    if (text == nullptr) refuse_type(state, index, what, "a string");
    return {text, size};
}

std::int64_t whole_number(double value, std::string_view what, std::int64_t lowest, std::int64_t highest) {
    const double whole = std::trunc(value);
    if (whole >= static_cast<double>(lowest) && whole <= static_cast<double>(highest))
        return static_cast<std::int64_t>(whole);
    throw ScriptError(
        fmt::format("{} must be from {} to {}, not {}", what, lowest, highest, with_plain_nan(value)));
}

void expect_arguments(lua_State* state, std::string_view function, int count) {
    if (lua_gettop(state) == count) return;
    throw ScriptError(fmt::format("{} takes {} argument{}, not {}", function, count, count == 1 ? "" : "s",
                                  lua_gettop(state)));
}

Keys::Keys(lua_State* state, std::string_view what, const Names& names)
    : state_(state), what_(what), names_(&names), arguments_(lua_gettop(state)) {}

Keys::Keys(lua_State* state, int index, std::string_view what, const Names& names)
    : state_(state), what_(what), names_(&names), table_(index < 0 ? lua_gettop(state) + index + 1 : index) {
    if (!lua_istable(state, table_)) refuse_type(state, table_, what, "a table");
    for (lua_pushnil(state); lua_next(state, table_) != 0; lua_pop(state, 1)) {
        if (lua_type(state, -2) != LUA_TSTRING)
            throw ScriptError(fmt::format("{}: each value needs a name, as in name = value", what));
        const std::string_view key = string_at(state, -2, what);
        if (std::ranges::find(names, key) == names.end())
            throw ScriptError(fmt::format("{}: unknown key {}", what, quote(key)));
    }
}

Keys Keys::named(lua_State* state, std::string_view what, const Names& names) {
    if (lua_gettop(state) != 1 || !lua_istable(state, 1))
        throw ScriptError(fmt::format("{} takes one table of named arguments", what));
    return {state, 1, what, names};
}

Keys Keys::named_or_positional(lua_State* state, std::string_view what, const Names& names) {
    if (lua_gettop(state) == 1 && lua_istable(state, 1)) return {state, 1, what, names};
    if (std::cmp_greater(lua_gettop(state), names.size())) {
        throw ScriptError(
            fmt::format("{} takes at most {} arguments, not {}", what, names.size(), lua_gettop(state)));
    }
    return {state, what, names};
}

void Keys::push_or_nil(const char* key) const {
    if (!positional()) {
        lua_getfield(state_, table_, key);
        return;
    }
    const auto place = std::ranges::find(*names_, std::string_view(key)) - names_->begin();
    if (place < arguments_) {
        lua_pushvalue(state_, static_cast<int>(place) + 1);
    } else {
        lua_pushnil(state_);
    }
}

bool Keys::has(const char* key) const {
    push_or_nil(key);
    const bool present = !lua_isnil(state_, -1);
    lua_pop(state_, 1);
    return present;
}

void Keys::push(const char* key) const {
    push_or_nil(key);
    if (lua_isnil(state_, -1)) throw ScriptError(label(key) + " is missing");
}

double Keys::number(const char* key) const {
    push(key);
    const std::optional<double> value = to_number(state_, -1);
    if (!value) refuse_type(state_, -1, label(key), "a number");
    lua_pop(state_, 1);
    return *value;
}

double Keys::number(const char* key, double fallback) const { return has(key) ? number(key) : fallback; }

bool Keys::boolean(const char* key) const {
    push(key);
    if (!lua_isboolean(state_, -1)) refuse_type(state_, -1, label(key), "a boolean");
    const bool value = lua_toboolean(state_, -1) != 0;
    lua_pop(state_, 1);
    return value;
}

bool Keys::boolean(const char* key, bool fallback) const { return has(key) ? boolean(key) : fallback; }

std::string Keys::string(const char* key) const {
    push(key);
    std::string value(string_at(state_, -1, label(key)));
    lua_pop(state_, 1);
    return value;
}

std::string Keys::label(const char* key) const { return fmt::format("{}: '{}'", what_, key); }

}  // namespace starstream::lua
