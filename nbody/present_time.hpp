#pragma once

#include "nbody/dynamics.hpp"
#include "nbody/observation.hpp"

namespace starstream::nbody {

/// The run time that a first pass takes as the present day: its end, or the middle of its
/// best-likelihood window.
[[nodiscard]] inline double first_present_time(const Dynamics& dynamics, const Observation& observation) {
    const double end = dynamics.time_evolve;
    return observation.use_best_likelihood ? end * (1 + observation.best_likelihood_start) / 2 : end;
}

}  // namespace starstream::nbody
