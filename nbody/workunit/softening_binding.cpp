// The context's keys for the softening.
#include <fmt/core.h>

#include <cmath>

#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {
namespace {

template <typename Number>
void push_numbers(lua_State* state, const std::vector<Number>& numbers) {
    lua::Sandbox::charge(state, static_cast<double>(numbers.size()));
    lua_createtable(state, static_cast<int>(numbers.size()), 0);
    int index = 0;
    for (const Number number : numbers) {
        push(state, number);
        lua_rawseti(state, -2, ++index);
    }
}

void get_eps2(lua_State* state, void* object) {
    const ScriptContext& context = *within<ScriptContext>(object);
    if (context.eps2_is_list) {
        push_numbers(state, context.softening.eps2);
    } else {
        push(state, context.softening.eps2.front());
    }
}

void set_eps2(lua_State* state, void* object, std::string_view what) {
    ScriptContext& context = *within<ScriptContext>(object);
    const bool is_list = lua_istable(state, -1);
    context.softening.eps2 = is_list ? top_numbers(state, what, max_softening_types * max_softening_types)
                                     : std::vector{top<double>(state, what)};
    context.eps2_is_list = is_list;
}

void get_size(lua_State* state, void* object) {
    if (const std::optional<double> size = within<ScriptContext>(object)->eps2_size) {
        push(state, *size);
    } else {
        lua_pushnil(state);
    }
}

void set_size(lua_State* state, void* object, std::string_view what) {
    within<ScriptContext>(object)->eps2_size =
        lua_isnil(state, -1) ? std::nullopt : std::optional(top<double>(state, what));
}

void get_index(lua_State* state, void* object) {
    const ScriptContext& context = *within<ScriptContext>(object);
    if (context.has_eps2_index) {
        push_numbers(state, context.softening.types);
    } else {
        lua_pushnil(state);
    }
}

void set_index(lua_State* state, void* object, std::string_view what) {
    const bool given = !lua_isnil(state, -1);
    std::vector<std::int32_t> types;
    for (const double type : given ? top_numbers(state, what, max_softening_types) : std::vector<double>()) {
        if (type != std::trunc(type)) throw ScriptError(fmt::format("{} must hold whole numbers", what));
        types.push_back(static_cast<std::int32_t>(lua::whole_number(type, what, INT32_MIN, INT32_MAX)));
    }
    within<ScriptContext>(object)->softening.types = std::move(types);
    within<ScriptContext>(object)->has_eps2_index = given;
}

}  // namespace

Members softening_members() {
    return {{"eps2", &get_eps2, &set_eps2},
            {"eps2_size", &get_size, &set_size},
            {"eps2_index", &get_index, &set_index}};
}

void validate_softening(const ScriptContext& context) {
    if (context.eps2_size.has_value() != context.has_eps2_index)
        throw ScriptError("'eps2_size' and 'eps2_index' come together or not at all");
    if (const std::optional<double> size = context.eps2_size) {
        const std::size_t listed = context.softening.types.size();
        if (!(*size >= 1) || *size != std::trunc(*size))
            throw ScriptError("'eps2_size' must be a whole number, 1 or more");
        if (*size != static_cast<double>(listed))
            throw ScriptError(
                fmt::format("'eps2_size' is {}, but 'eps2_index' lists {} types", *size, listed));
    }
    validate(context.softening);
}

}  // namespace starstream::nbody::binding
