// A workunit's orbits of a test point, from the present day. The potential must be a validated() one. Each
// function throws InputError for a step or duration that is not finite, a step that is not positive, or more
// than max_orbit_steps steps.
#pragma once

#include <cstdint>
#include <functional>

#include "nbody/key_checks.hpp"
#include "nbody/potentials/phase_point.hpp"
#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

inline constexpr std::int64_t max_orbit_steps = 50'000'000;

/// An orbit calls its `poll` at its start and then once in this many steps. What it throws passes through.
inline constexpr std::int64_t orbit_steps_per_poll = 1024;

enum class Direction { backward, forward };

/// Checks `dt`, and the duration that has the name `key`.
void check_span(const KeyChecks& check, std::string_view key, double duration, double dt);

/// Calls step(elapsed) while elapsed <= duration. The rounding of the running sum decides whether the
/// last step is taken, and with it where the dwarf starts, so no count may replace it.
template <typename Step>
void for_each_step(double duration, double dt, const std::function<void()>& poll, const Step& step) {
    double elapsed = 0;
    for (std::int64_t n = 0; elapsed <= duration; ++n) {
        if (poll && n % orbit_steps_per_poll == 0) poll();
        step(elapsed);
        elapsed += dt;
    }
}

/// The point after `duration`, overshot by up to one step. `visit` sees it after each step. Every
/// velocity is the true one, also on the way back.
[[nodiscard]] PhasePoint integrate_orbit(const Potential& potential, PhasePoint today, Direction direction,
                                         double duration, double dt, const std::function<void()>& poll = {},
                                         const std::function<void(const PhasePoint&)>& visit = {});

}  // namespace starstream::nbody
