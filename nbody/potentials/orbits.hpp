// Orbits of a test point, from the present day. The potential must be a validated() one. Each function
// throws InputError for a step or duration that is not finite, a step that is not positive, or more
// than max_orbit_steps steps.
#pragma once

#include <cstdint>
#include <functional>

#include "nbody/potentials/external_field.hpp"

namespace starstream::nbody {

inline constexpr std::int64_t max_orbit_steps = 50'000'000;

/// An orbit calls its `poll` at its start and then once in this many steps. What it throws passes through.
inline constexpr std::int64_t orbit_steps_per_poll = 1024;

struct PhasePoint {
    Vec3 position{};
    Vec3 velocity{};
};

struct LmcModel {
    double mass = 0;
    double scale = 0;
    bool friction = false;
    double coulomb_log = 0;
};

enum class Direction { backward, forward };

/// The point after `duration`, overshot by up to one step. `visit` sees it after each step. Every
/// velocity is the true one, also on the way back.
[[nodiscard]] PhasePoint integrate_orbit(const Potential& potential, PhasePoint today, Direction direction,
                                         double duration, double dt, const std::function<void()>& poll = {},
                                         const std::function<void(const PhasePoint&)>& visit = {});

struct LmcOrbit {
    PhasePoint point;
    LmcStart lmc;
};

/// Lua's `reverseOrbit_LMC`: the point and the LMC `time_back` (tstop) ago, and the frame's shifts for a
/// run of `time_forward` (ftime) from then, whose step is 10 dt.
[[nodiscard]] LmcOrbit reverse_orbit_with_lmc(const Potential& potential, PhasePoint today,
                                              PhasePoint lmc_today, const LmcModel& lmc, double time_back,
                                              double time_forward, double dt,
                                              const std::function<void()>& poll = {});

/// The Coulomb logarithm of a workunit that gives none.
[[nodiscard]] double default_coulomb_log(double lmc_scale, const Halo& halo);

/// Lua's `potential:acceleration(x)`, at the present day. The potential need not be validated.
[[nodiscard]] Vec3 acceleration(const Potential& potential, Vec3 x);

}  // namespace starstream::nbody
