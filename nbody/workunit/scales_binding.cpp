// Unit conversions, time steps and softening lengths.
#include <fmt/core.h>

#include "nbody/initial_conditions/scales.hpp"
#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {
namespace {

constexpr double kpc_per_lightyear = 0.000306599;

int enclosed_mass(lua_State* state) {
    static const lua::Names names = {"smalla", "biga", "Md", "step"};
    const auto keys = lua::Keys::named_or_positional(state, "plummerTimestepIntegral", names);
    const double radius = keys.number("smalla");
    const double scale_radius = keys.number("biga");
    const double mass = keys.number("Md");
    const double step = keys.number("step", 1e-5);
    const double sum = plummer_mass_sum(radius, scale_radius, mass, step);
    lua::Sandbox::charge(state, radius / step);
    return push(state, sum);
}

/// What a function that integrates a density counts for, in Lua instructions.
constexpr double integral_cost = 10'000;

/// The arguments of a call that has no names for them.
struct Arguments {
    lua_State* state;
    std::string_view function;

    [[nodiscard]] std::string label(int index) const {
        return fmt::format("{}: argument {}", function, index);
    }
    [[nodiscard]] double number(int index) const { return lua::number_at(state, index, label(index)); }
    [[nodiscard]] Dwarf dwarf(int index) const {
        lua::Sandbox::charge(state, 10 * integral_cost);
        return object_at<Dwarf>(state, index, label(index));
    }
    [[nodiscard]] bool flag(int index) const {
        return lua_isboolean(state, index) ? lua_toboolean(state, index) != 0
                                           : std::trunc(number(index)) != 0;
    }
};

int softening(lua_State* state) {
    const int count = lua_gettop(state);
    if (count != 2 && count != 3 && count != 5 && count != 6) {
        throw ScriptError(fmt::format(
            "calculateEps2 takes (n, a, old) or (n, a1, a2, M1, M2, old), not {} arguments", count));
    }
    const Arguments given{state, "calculateEps2"};
    lua::Sandbox::charge(state, integral_cost);
    const Level level = current_level(state);
    const bool one_sphere = count <= 3;
    const bool names_rule = count == 3 || count == 6;
    // Up to version 1.76 there was only the old rule, for one sphere; 1.80 had only the new, for two.
    const bool old_rule = names_rule ? given.flag(count) : one_sphere || level >= 94;
    const double bodies = given.number(1);
    const double a1 = given.number(2);
    const double a2 = one_sphere ? 1 : given.number(3);
    const double m1 = one_sphere ? 1 : given.number(4);
    const double m2 = one_sphere ? 0 : given.number(5);
    const double eps2 = softening_squared(bodies, a1, a2, m1, m2, old_rule);
    const int results = !names_rule && level >= 96 ? 3 : 1;
    for (int i = 0; i < results; ++i) push(state, eps2);
    return results;
}

int softening_of_dwarf(lua_State* state) {
    const int count = lua_gettop(state);
    if (count != 2 && count != 4) {
        throw ScriptError(fmt::format(
            "calculateEps2Dwarf takes (comp, n) or (stars, dark, n1, N), not {} arguments", count));
    }
    const Arguments given{state, "calculateEps2Dwarf"};
    const Level level = current_level(state);
    const Dwarf first = given.dwarf(1);
    if (count == 2) return push(state, dwarf_softening(first, given.number(2), level));
    const Dwarf second = given.dwarf(2);
    const double stars = given.number(3);
    for (const double eps2 : dwarf_softenings(first, second, stars, given.number(4), level))
        push(state, eps2);
    return 3;
}

int timestep(lua_State* state) {
    const Arguments given{state, "calculateTimestep"};
    lua::expect_arguments(state, given.function, 2);
    if (to_object<Dwarf>(state, 1) == nullptr) {
        const double mass = given.number(1);
        return push(state, plummer_timestep(mass, given.number(2)));
    }
    const Dwarf first = given.dwarf(1);
    const Dwarf second = given.dwarf(2);
    return push(state, dwarf_timestep(first, second, current_level(state)));
}

}  // namespace

void open_scales(lua_State* state) {
    lua::set_unary_function(state, "solarMassToMassUnit", [](double m) { return m / solar_masses_per_unit; });
    lua::set_unary_function(state, "massUnitToSolarMass", [](double m) { return m * solar_masses_per_unit; });
    lua::set_unary_function(state, "lightyearToKiloparsec", [](double d) { return kpc_per_lightyear * d; });
    lua::set_unary_function(state, "kiloparsecToLightyear", [](double d) { return d / kpc_per_lightyear; });
    lua::set_binary_function(state, "correctTimestep", &correct_timestep);
    lua::set_binary_function(state, "calculateTimestepPlummerTest", &plummer_timestep);
    lua::set_global(state, "calculateTimestep", &timestep);
    lua::set_global(state, "plummerTimestepIntegral", &enclosed_mass);
    lua::set_global(state, "calculateEps2", &softening);
    lua::set_global(state, "calculateEps2Dwarf", &softening_of_dwarf);
}

}  // namespace starstream::nbody::binding
