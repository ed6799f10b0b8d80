#include <fmt/core.h>

#include <algorithm>

#include "common/atomic_file.hpp"
#include "common/maths.hpp"
#include "nbody/potentials/orbits.hpp"
#include "nbody/potentials/validation.hpp"
#include "nbody/scoring/sky.hpp"
#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {
namespace {

// What one step of an orbit counts for, in Lua instructions.
constexpr double plain_step_cost = 10;
constexpr double lmc_step_cost = 50;
constexpr double printed_step_cost = 200;

std::function<void()> meter(lua_State* state, double step_cost) {
    return [=] { lua::Sandbox::charge(state, step_cost * orbit_steps_per_poll); };
}

/// How many of a script's orbits are remembered, to find the one that its bodies start from.
constexpr std::size_t remembered_orbits = 256;

/// The keys that all orbits have.
struct Orbit {
    explicit Orbit(const lua::Keys& keys)
        : potential(nbody::validated(object_key<Potential>(keys, "potential"))),
          time_back(keys.number("tstop")),
          dt(keys.number("dt")) {
        refuse_several_dwarfs(keys, {"position", "velocity"});
        today = {object_key<Vec3>(keys, "position"), object_key<Vec3>(keys, "velocity")};
        admit_potential(keys.state(), potential);
    }

    Potential potential;
    PhasePoint today;
    double time_back;
    double dt;
};

int push_point(lua_State* state, Vec3 position, Vec3 velocity) {
    push(state, position);
    push(state, velocity);
    return 2;
}

/// Pushes an orbit's result, and remembers it.
int push_start(lua_State* state, Session& session, const Orbit& orbit, const PhasePoint& start) {
    if (session.orbits.size() == remembered_orbits) session.orbits.pop_front();
    session.orbits.push_back({orbit.today.position, orbit.time_back, start});
    return push_point(state, start.position, start.velocity);
}

/// Version 1.84 passed the Sun's distance, which has no effect.
void check_sun_distance(const lua::Keys& keys) { static_cast<void>(keys.number("sunGCDist", 0)); }

int reverse_orbit(lua_State* state, Session& session) {
    static const lua::Names names = {"potential", "position", "velocity", "tstop", "dt", "sunGCDist"};
    const auto keys = lua::Keys::named_or_positional(state, "reverseOrbit", names);
    check_sun_distance(keys);
    const Orbit orbit(keys);
    const PhasePoint start = integrate_orbit(orbit.potential, orbit.today, Direction::backward,
                                             orbit.time_back, orbit.dt, meter(state, plain_step_cost));
    return push_start(state, session, orbit, start);
}

/// The keys of `reverseOrbit_LMC`, in the order of the version that had this many arguments. Those that it
/// lacked come after the last argument.
lua::Names lmc_orbit_keys(int arguments) {
    lua::Names names = {"potential",   "position", "velocity", "LMCposition", "LMCvelocity",
                        "LMCfunction", "LMCmass",  "LMCscale", "LMCscale2",   "coulomb_log",
                        "LMCDynaFric", "tstop",    "ftime",    "dt",          "sunGCDist"};
    const auto put_last = [&names](std::string_view key) {
        const auto place = std::ranges::find(names, key);
        std::rotate(place, place + 1, names.end());
    };
    if (arguments < 14) {
        put_last("LMCfunction");
        put_last("LMCscale2");
    }
    if (arguments == 11) put_last("coulomb_log");
    return names;
}

LmcModel read_lmc_model(const lua::Keys& keys, const Halo& halo) {
    LmcModel model{
        .profile = lmc_profile(keys.number("LMCfunction", 1), keys.label("LMCfunction")),
        .mass = keys.number("LMCmass"),
        .scale = keys.number("LMCscale"),
        .cutoff = keys.number("LMCscale2", 0),
        .friction = keys.positional() ? keys.number("LMCDynaFric") != 0 : keys.boolean("LMCDynaFric"),
        .level = current_level(keys.state())};
    if (keys.has("coulomb_log") || (model.coulomb_is_length() && model.friction)) {
        model.coulomb_log = keys.number("coulomb_log");
    } else if (!model.coulomb_is_length()) {
        model.coulomb_log = default_coulomb_log(model.scale, halo);
    }
    return model;
}

int reverse_orbit_lmc(lua_State* state, Session& session) {
    const lua::Names names = lmc_orbit_keys(lua_gettop(state));
    const auto keys = lua::Keys::named_or_positional(state, "reverseOrbit_LMC", names);
    check_sun_distance(keys);
    const Orbit orbit(keys);
    const LmcOrbitInputs inputs{
        .potential = orbit.potential,
        .today = orbit.today,
        .lmc_today = {object_key<Vec3>(keys, "LMCposition"), object_key<Vec3>(keys, "LMCvelocity")},
        .model = read_lmc_model(keys, orbit.potential.halo),
        .time_back = orbit.time_back,
        .time_forward = keys.number("ftime"),
        .dt = orbit.dt};
    LmcOrbit result = reverse_orbit_with_lmc(inputs, meter(state, lmc_step_cost));
    push_start(state, session, orbit, result.point);
    push_point(state, result.lmc.position, result.lmc.velocity);
    session.lmc_orbit = std::move(result);
    return 4;
}

/// One line for each step: x, y, z, l, b, r and the velocity along the direction of travel.
PhasePoint write_orbit(lua_State* state, AtomicFile& file, const Orbit& orbit, Direction direction,
                       double duration) {
    const Sun sun = sun_of(Context{});
    const auto write_line = [&](const PhasePoint& point) {
        const Vec3 x = point.position;
        const Vec3 v = direction == Direction::backward ? -point.velocity : point.velocity;
        if (!is_finite(x) || !is_finite(v)) throw ScriptError("PrintReverseOrbit: the orbit is not finite");
        const SkyPosition sky = galactic_position(sun, x);
        std::string line;
        for (const double value :
             {x.x, x.y, x.z, sky.longitude, sky.latitude, length(offset_from(sun, x)), v.x, v.y, v.z})
            line += fmt::format("{:.15f}\t", value);
        line.back() = '\n';
        file.write(line);
    };
    return integrate_orbit(orbit.potential, orbit.today, direction, duration, orbit.dt,
                           meter(state, printed_step_cost), write_line);
}

int print_reverse_orbit(lua_State* state, Session& session) {
    static const lua::Names names = {"potential", "position", "velocity", "tstop", "tstopf", "dt"};
    const auto keys = lua::Keys::named_or_positional(state, "PrintReverseOrbit", names);
    const Orbit orbit(keys);
    const double time_forward = keys.number("tstopf");
    const std::string backward_path = session.script.claim_output("reverse_orbit.out");
    const std::string forward_path = session.script.claim_output("forward_orbit.out");
    AtomicFile backward(backward_path);
    AtomicFile forward(forward_path);
    const PhasePoint start = write_orbit(state, backward, orbit, Direction::backward, orbit.time_back);
    write_orbit(state, forward, orbit, Direction::forward, time_forward);
    backward.commit();
    forward.commit();
    return push_start(state, session, orbit, start);
}

int lbr_to_cartesian(lua_State* state) {
    static const lua::Names names = {"ctx", "position", "unchanged", "radians"};
    const auto keys = lua::Keys::named_or_positional(state, "lbrToCartesian", names);
    const double sun_distance = object_key<ScriptContext>(keys, "ctx").sun_distance;
    const Vec3 lbr = object_key<Vec3>(keys, "position");
    if (keys.boolean("unchanged", false)) return push(state, lbr);
    const bool radians = keys.boolean("radians", false);
    const double l = radians ? lbr.x : maths::radians(lbr.x);
    const double b = radians ? lbr.y : maths::radians(lbr.y);
    const double r = lbr.z;
    return push(state, Vec3{r * maths::cos(l) * maths::cos(b) - sun_distance,
                            r * maths::sin(l) * maths::cos(b), r * maths::sin(b)});
}

}  // namespace

void refuse_several_dwarfs(const lua::Keys& keys, const lua::Names& names) {
    for (const char* key : names) {
        if (!keys.has(key)) continue;
        keys.push(key);
        if (lua_istable(keys.state(), -1))
            throw ScriptError(keys.label(key) +
                              " is a table, but several dwarfs in one call are not supported");
        lua_pop(keys.state(), 1);
    }
}

void open_orbits(lua_State* state, Session& session) {
    lua::set_global(state, "lbrToCartesian", &lbr_to_cartesian);
    lua::set_global(state, "reverseOrbit",
                    [&session](lua_State* caller) { return reverse_orbit(caller, session); });
    lua::set_global(state, "reverseOrbit_LMC",
                    [&session](lua_State* caller) { return reverse_orbit_lmc(caller, session); });
    lua::set_global(state, "PrintReverseOrbit",
                    [&session](lua_State* caller) { return print_reverse_orbit(caller, session); });
    lua::set_global(state, "PrintReverseOrbit_LMC", [](lua_State* /*caller*/) -> int {
        throw ScriptError("PrintReverseOrbit_LMC is not supported: 1.84 was the last version to have it");
    });
}

}  // namespace starstream::nbody::binding
