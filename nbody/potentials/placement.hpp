// Massless points in a moving field: their orbits, where a progenitor starts, and the step that it needs.
// Times are in Gyr from today. Each function calls `poll` now and then, and what that throws passes through.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "nbody/potentials/schedule.hpp"

namespace starstream::nbody {

/// The point at each of `times`, from `start` at the first, by leapfrog steps of at most `longest_step`.
[[nodiscard]] std::vector<PhasePoint> follow_orbit(const MovingField& field, PhasePoint start,
                                                   std::span<const double> times, double longest_step,
                                                   const std::function<void()>& poll = {});

/// The start from which a run's own leapfrog brings a point to `end` in `steps` steps. The leapfrog is its
/// own inverse, so only rounding makes it miss.
[[nodiscard]] PhasePoint rewind(const ExternalField& field, double timestep, double present_time,
                                std::int64_t steps, PhasePoint end, const std::function<void()>& poll = {});

/// The longest step, among the powers of two from 2^-9 to 2^-15 Gyr, with which no Gyr of the orbit from
/// `start` at `from` until `to` errs by more than 2e-4 of its greatest radius.
[[nodiscard]] double suggested_timestep(const MovingField& field, PhasePoint start, double from, double to,
                                        const std::function<void()>& poll = {});

}  // namespace starstream::nbody
