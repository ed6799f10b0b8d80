#include <fmt/core.h>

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

/// The keys that all orbits have.
struct Orbit {
    explicit Orbit(const lua::Keys& keys)
        : potential(nbody::validated(object_key<Potential>(keys, "potential"))),
          today{object_key<Vec3>(keys, "position"), object_key<Vec3>(keys, "velocity")},
          time_back(keys.number("tstop")),
          dt(keys.number("dt")) {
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

int reverse_orbit(lua_State* state) {
    static const lua::Names names = {"potential", "position", "velocity", "tstop", "dt"};
    const Orbit orbit(lua::Keys::named_or_positional(state, "reverseOrbit", names));
    const PhasePoint start = integrate_orbit(orbit.potential, orbit.today, Direction::backward,
                                             orbit.time_back, orbit.dt, meter(state, plain_step_cost));
    return push_point(state, start.position, start.velocity);
}

int reverse_orbit_lmc(lua_State* state, Session& session) {
    static const lua::Names names = {"potential",   "position", "velocity", "LMCposition",
                                     "LMCvelocity", "LMCmass",  "LMCscale", "coulomb_log",
                                     "LMCDynaFric", "tstop",    "ftime",    "dt"};
    const auto keys = lua::Keys::named_or_positional(state, "reverseOrbit_LMC", names);
    const Orbit orbit(keys);
    const PhasePoint lmc_today{object_key<Vec3>(keys, "LMCposition"), object_key<Vec3>(keys, "LMCvelocity")};
    LmcModel lmc{.mass = keys.number("LMCmass"), .scale = keys.number("LMCscale")};
    lmc.friction = keys.positional() ? keys.number("LMCDynaFric") != 0 : keys.boolean("LMCDynaFric");
    const bool has_log = keys.has("coulomb_log");  // version 1.80 derived it
    lmc.coulomb_log =
        has_log ? keys.number("coulomb_log") : default_coulomb_log(lmc.scale, orbit.potential.halo);

    LmcOrbit result = reverse_orbit_with_lmc(orbit.potential, orbit.today, lmc_today, lmc, orbit.time_back,
                                             keys.number("ftime"), orbit.dt, meter(state, lmc_step_cost));
    push_point(state, result.point.position, result.point.velocity);
    push_point(state, result.lmc.position, result.lmc.velocity);
    session.lmc = std::move(result.lmc);
    session.lmc_coulomb_log = has_log ? 0 : lmc.coulomb_log;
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

int print_reverse_orbit(lua_State* state, const Script& script) {
    static const lua::Names names = {"potential", "position", "velocity", "tstop", "tstopf", "dt"};
    const auto keys = lua::Keys::named_or_positional(state, "PrintReverseOrbit", names);
    const Orbit orbit(keys);
    const double time_forward = keys.number("tstopf");
    const auto path = [&](const std::string& name) {
        return script.output_path ? script.output_path(name) : name;
    };
    AtomicFile backward(path("reverse_orbit.out"));
    AtomicFile forward(path("forward_orbit.out"));
    const PhasePoint start = write_orbit(state, backward, orbit, Direction::backward, orbit.time_back);
    write_orbit(state, forward, orbit, Direction::forward, time_forward);
    backward.commit();
    forward.commit();
    return push_point(state, start.position, start.velocity);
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

void open_orbits(lua_State* state, Session& session) {
    lua::set_global(state, "lbrToCartesian", &lbr_to_cartesian);
    lua::set_global(state, "reverseOrbit", &reverse_orbit);
    lua::set_global(state, "reverseOrbit_LMC",
                    [&session](lua_State* caller) { return reverse_orbit_lmc(caller, session); });
    lua::set_global(state, "PrintReverseOrbit",
                    [&session](lua_State* caller) { return print_reverse_orbit(caller, session.script); });
}

}  // namespace starstream::nbody::binding
