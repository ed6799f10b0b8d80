#include "nbody/gravity/window_rule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace starstream::nbody {
namespace {

/// The fewest steps that more than this share of the bodies allow at most.
int quantile(const SsSurvey& survey, double share) {
    const double wanted = share * std::accumulate(survey.bodies, survey.bodies + SS_VOTES, 0.0);
    int steps = 0;
    for (double counted = survey.bodies[0]; counted <= wanted && steps < SS_VOTES - 1;)
        counted += survey.bodies[++steps];
    return steps;
}

}  // namespace

// A window's error grows as its length squared, and the tree's as theta cubed. The coefficients keep
// the first below the second; see docs/gravity.md.
SsWindowLimits window_limits(double theta, double timestep, std::size_t bodies) {
    const double per_step2 = theta * theta * theta / (timestep * timestep);
    // More bodies make smaller groups, but each passing body then matters less.
    const double smoothness = std::sqrt(std::sqrt(std::max(static_cast<double>(bodies) / 20'000, 1.0)));
    return {.crossing2 = 0.042 * smoothness * smoothness * per_step2, .turning2 = 0.0011 * per_step2};
}

WindowRule choose_window(const SsSurvey& survey, double timestep, double softening) {
    if (std::ranges::max(survey.bodies) == 0) return {};
    // A tenth of the bodies may be past their limit, but hardly any far past it. And where most are near
    // it, as in a cold shear, their errors would make the median's.
    const int steps = std::min(
        {quantile(survey, 0.1), quantile(survey, 0.01) * 2, quantile(survey, 0.5) / 2, longest_window});
    if (steps <= 1) return {};

    // The groups that allow the least are those whose neighbours matter most.
    const int voters = quantile(survey, 0.25) + 1;
    const double log_speed = std::accumulate(survey.log_speeds, survey.log_speeds + voters, 0.0) /
                             std::accumulate(survey.bodies, survey.bodies + voters, 0.0);
    const double speed = std::sqrt(ss_voted_speed2(log_speed));

    // Lists that are made at a window's start are not symmetric in time, and drain energy in proportion to
    // the softening. That is negligible only beside the heating by encounters that a step does not resolve.
    // Where it resolves them, so must the window, which then needs no neighbours and is symplectic.
    const double resolving_steps = 0.5 * softening / (speed * timestep);
    if (resolving_steps >= 1) return {static_cast<int>(std::min<double>(steps, resolving_steps)), 0};
    return {steps, speed * steps * timestep};
}

}  // namespace starstream::nbody
