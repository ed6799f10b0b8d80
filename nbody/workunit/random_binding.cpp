#include <algorithm>
#include <cmath>

#include "nbody/initial_conditions/placement.hpp"
#include "nbody/workunit/interpreter.hpp"

namespace starstream::nbody::binding {
namespace {

std::uint32_t registered(lua_State* state, const char* key) {
    lua_getfield(state, LUA_REGISTRYINDEX, key);
    return static_cast<std::uint32_t>(lua_tonumber(state, -1));
}

std::uint32_t seed_argument(lua_State* state) {
    if (lua_gettop(state) == 0) return registered(state, seed_key);
    lua::expect_arguments(state, "DSFMT.create", 1);
    const double seed = lua::number_at(state, 1, "DSFMT.create: the seed");
    if (!std::isfinite(seed)) throw ScriptError("DSFMT.create: the seed must be finite");
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::fmod(seed, 0x1p32)));
}

int create(lua_State* state) {
    const std::uint32_t seed = seed_argument(state);
    return push(state, Random(seed, registered(state, draw_key)));
}

Method raw_draw(const char* name, double (Random::*draw)()) {
    return {name, [draw](lua_State* state) { return push(state, (self<Random>(state).*draw)()); }};
}

int uniform(lua_State* state) {
    auto& random = self<Random>(state);
    if (lua_gettop(state) == 1) return push(state, random.open_open());
    if (lua_gettop(state) != 3) throw ScriptError("random takes no argument, or a lower and an upper limit");
    const double low = lua::number_at(state, 2, "random: the lower limit");
    const double high = lua::number_at(state, 3, "random: the upper limit");
    return push(state, low + (high - low) * random.open_open());
}

Vec3 point_in_cube(Random& random) {
    const auto coordinate = [&random] { return -1 + 2 * random.open_open(); };
    return {coordinate(), coordinate(), coordinate()};  // braces evaluate from left to right
}

int direction(lua_State* state) {
    auto& random = self<Random>(state);
    const double size = lua_isnoneornil(state, 2) ? 1 : lua::number_at(state, 2, "randomVector: the length");
    return push(state, size * random_direction(random));
}

int list_item(lua_State* state) {
    auto& random = self<Random>(state);
    if (!lua_istable(state, 2)) lua::refuse_type(state, 2, "randomListItem: the list", "a table");
    const auto count = static_cast<double>(lua_objlen(state, 2));
    lua_rawgeti(state, 2, static_cast<int>(std::min(count, 1 + count * random.open_open())));
    return 1;
}

}  // namespace

void open_random(lua_State* state) {
    static const Members none;
    define_class<Random>(
        state, none,
        {{"create", &create},
         raw_draw("genrandClose1Open2", &Random::close1_open2),
         raw_draw("genrandCloseOpen", &Random::close_open),
         raw_draw("genrandOpenClose", &Random::open_close),
         raw_draw("genrandOpenOpen", &Random::open_open),
         {"random", &uniform},
         {"randomUnitPoint", [](lua_State* s) { return push(s, point_in_cube(self<Random>(s))); }},
         {"randomUnitVector", &direction},
         {"randomVector", &direction},
         {"randomBool", [](lua_State* s) { return push(s, self<Random>(s).open_open() > 0.5); }},
         {"randomListItem", &list_item}});
}

}  // namespace starstream::nbody::binding
