// The context's keys for the LMC, and their agreement with those of the reverse orbit.
#include <fmt/core.h>

#include <cmath>
#include <type_traits>

#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {
namespace {

/// Two numbers agree if they differ only as one value does when it is rounded in two ways.
constexpr double relative_tolerance = 1e-6;

Member profile_member() {
    return {"LMCfunction",
            [](lua_State* state, void* object) {
                push(state, static_cast<int>(within<ScriptContext>(object)->lmc_profile));
            },
            [](lua_State* state, void* object, std::string_view what) {
                within<ScriptContext>(object)->lmc_profile = lmc_profile(top<double>(state, what), what);
            }};
}

/// The same member, but the context remembers that it was set.
Member noted(Member plain) {
    plain.set = [set = plain.set, name = plain.name](lua_State* state, void* object, std::string_view what) {
        set(state, object, what);
        within<ScriptContext>(object)->given_lmc_keys.insert(name);
    };
    return plain;
}

bool agree(double a, double b) { return std::abs(a - b) <= relative_tolerance * std::abs(b); }

template <typename T>
auto shown(T value) {
    if constexpr (std::is_enum_v<T>) {
        return static_cast<int>(value);
    } else {
        return value;
    }
}

}  // namespace

Members lmc_members() {
    return {member<ScriptContext>("LMC", &Context::lmc),
            noted(profile_member()),
            noted(member<ScriptContext>("LMCmass", &Context::lmc_mass)),
            noted(member<ScriptContext>("LMCscale", &Context::lmc_scale)),
            noted(member<ScriptContext>("LMCscale2", &Context::lmc_cutoff)),
            noted(member<ScriptContext>("LMCDynaFric", &Context::lmc_friction)),
            noted(member<ScriptContext>("coulomb_log", &Context::coulomb_log))};
}

LmcProfile lmc_profile(double number, std::string_view what) {
    const double whole = std::round(number);
    if (whole >= 1 && whole <= 3) return static_cast<LmcProfile>(static_cast<int>(whole));
    throw ScriptError(
        fmt::format("{} must be 1 (Plummer), 2 (Hernquist) or 3 (Hernquist with a cut-off)", what));
}

void adopt_lmc(ScriptContext& context, const LmcModel& orbit) {
    const auto adopt = [&context](std::string_view key, auto& own, auto orbits, bool in_use = true) {
        if (!context.given_lmc_keys.contains(key)) own = orbits;
        if (!in_use || agree(shown(own), shown(orbits))) return;
        throw ScriptError(fmt::format(
            "'{}' is {} in the context but {} in reverseOrbit_LMC, so the run would not retrace the orbit",
            key, shown(own), shown(orbits)));
    };
    adopt("LMCfunction", context.lmc_profile, orbit.profile);
    adopt("LMCmass", context.lmc_mass, orbit.mass);
    adopt("LMCscale", context.lmc_scale, orbit.scale);
    adopt("LMCscale2", context.lmc_cutoff, orbit.cutoff, orbit.profile == LmcProfile::cut_off);
    adopt("LMCDynaFric", context.lmc_friction, orbit.friction);
    adopt("coulomb_log", context.coulomb_log, orbit.coulomb_log, orbit.friction);
    if (orbit.friction && lmc_model(context).coulomb_is_length() != orbit.coulomb_is_length()) {
        throw ScriptError(
            "'coulomb_log' has one meaning in the context and another in reverseOrbit_LMC: set "
            "nbodyMinVersion before both");
    }
}

}  // namespace starstream::nbody::binding
