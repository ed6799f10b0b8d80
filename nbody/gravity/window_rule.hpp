#pragma once

#include <cstddef>
#include <cstdint>

#include "nbody/gravity/formulas/survey.h"

namespace starstream::nbody {

/// The tree is summed once in a window of steps, and only the neighbours at each step.
struct WindowRule {
    std::int32_t steps = 1;
    double travel =
        0;  ///< how far neighbours typically move past each other in a window, kpc; 0 for one step

    bool operator==(const WindowRule&) const = default;
};

inline constexpr std::int32_t longest_window = 12;

[[nodiscard]] SsWindowLimits window_limits(double theta, double timestep, std::size_t bodies);

/// The longest window that nearly all bodies allow.
[[nodiscard]] WindowRule choose_window(const SsSurvey& survey, double timestep);

}  // namespace starstream::nbody
