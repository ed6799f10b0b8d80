#pragma once

#include <cstddef>
#include <cstdint>

#include "nbody/gravity/formulas/survey.h"

namespace starstream::nbody {

/// The tree is summed once in a window of steps, and only the neighbours at each step.
struct WindowRule {
    std::int32_t steps = 1;
    /// How far neighbours typically move past each other in a window, in kpc. With 0 there are none.
    double travel = 0;

    bool operator==(const WindowRule&) const = default;
};

inline constexpr std::int32_t longest_window = 12;

[[nodiscard]] SsWindowLimits window_limits(double theta, double timestep, std::size_t bodies);

/// The longest window that nearly all bodies allow. `softening` is the run's least, in kpc.
[[nodiscard]] WindowRule choose_window(const SsSurvey& survey, double timestep, double softening);

}  // namespace starstream::nbody
