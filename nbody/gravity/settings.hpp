#pragma once

#include <span>
#include <vector>

#include "common/thread_pool.hpp"
#include "nbody/body.hpp"
#include "nbody/dynamics.hpp"
#include "nbody/gravity/formulas/opening.h"
#include "nbody/gravity/softening_classes.hpp"
#include "nbody/gravity/window_rule.hpp"

namespace starstream::nbody {

/// How a simulation's self-gravity is computed. It is the same on every back end.
struct GravitySettings {
    bool direct = false;  ///< the direct sum, not the tree
    SofteningClasses classes;
    double least_eps2 = 0;       ///< kpc^2
    double least_softening = 0;  ///< kpc
    double mass_unit = 1;        ///< the tree's: a power of two, in which they add up to about SS_TOTAL_MASS
    SsOpening opening{};
    SsWindowLimits window_limits{};
};

/// Whether so many bodies get the direct sum, and not the tree.
[[nodiscard]] bool sums_directly(const Dynamics& dynamics, std::size_t bodies);

[[nodiscard]] GravitySettings gravity_settings(const Dynamics& dynamics, std::span<const Body> bodies);

[[nodiscard]] std::vector<SsPhase> phases_of(std::span<const Body> bodies);

/// The sum of ss_magnitude, from which the tree takes its unit of length.
[[nodiscard]] ss_u32 magnitude_sum(const GravitySettings& settings, std::span<const SsPhase> bodies);

/// The masses as the direct sum and as the tree take them.
[[nodiscard]] std::vector<double> direct_masses(std::span<const Body> bodies);
[[nodiscard]] std::vector<float> tree_masses(const GravitySettings& settings, std::span<const Body> bodies);

/// The groups' votes on a window. `order` gives each rank's body.
[[nodiscard]] SsSurvey survey_of(ThreadPool& threads, const GravitySettings& settings, const SsFrame& frame,
                                 std::span<const SsVoter> groups, const ss_u32* order, const SsPhase* bodies);

}  // namespace starstream::nbody
