// Unit conversions, time steps and softening lengths.
#include <fmt/core.h>

#include "nbody/models/scales.hpp"
#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {
namespace {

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

int softening(lua_State* state) {
    const int count = lua_gettop(state);
    if (count != 2 && count != 3 && count != 5 && count != 6) {
        throw ScriptError(fmt::format(
            "calculateEps2 takes (n, a, old) or (n, a1, a2, M1, M2, old), not {} arguments", count));
    }
    const auto argument = [&](int index, double fallback) {
        if (index > count) return fallback;
        return lua::number_at(state, index, fmt::format("calculateEps2: argument {}", index));
    };
    lua::Sandbox::charge(state, 10'000);
    const double bodies = argument(1, 0);
    const double a1 = argument(2, 0);
    // Up to version 1.76 there was only the old rule, for one sphere; 1.80 had only the new, for two.
    if (count <= 3)
        return push(state, softening_squared(bodies, a1, 1, 1, 0, std::trunc(argument(3, 1)) != 0));
    const double a2 = argument(3, 0);
    const double m1 = argument(4, 0);
    const double m2 = argument(5, 0);
    return push(state, softening_squared(bodies, a1, a2, m1, m2, std::trunc(argument(6, 0)) != 0));
}

}  // namespace

void open_scales(lua_State* state) {
    lua::set_unary_function(state, "solarMassToMassUnit", [](double m) { return m / solar_masses_per_unit; });
    lua::set_unary_function(state, "massUnitToSolarMass", [](double m) { return m * solar_masses_per_unit; });
    lua::set_unary_function(state, "lightyearToKiloparsec", [](double d) { return 0.000306599 * d; });
    // The original's factor, kept for its workunits; the true one is 3261.6.
    lua::set_unary_function(state, "kiloparsecToLightyear", [](double d) { return 3271.59 * d; });
    lua::set_binary_function(state, "correctTimestep", &correct_timestep);
    lua::set_binary_function(state, "calculateTimestep", &plummer_timestep);
    lua::set_global(state, "plummerTimestepIntegral", &enclosed_mass);
    lua::set_global(state, "calculateEps2", &softening);
}

}  // namespace starstream::nbody::binding
