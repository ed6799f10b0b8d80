#pragma once

#include <span>
#include <vector>

#include "nbody/body.hpp"
#include "nbody/dynamics.hpp"
#include "nbody/gravity/formulas/opening.h"
#include "nbody/gravity/softening_classes.hpp"

namespace starstream::nbody {

/// How a simulation's self-gravity is computed. It is the same on every back end.
struct GravitySettings {
    bool direct = false;  ///< the direct sum, not the tree
    SofteningClasses classes;
    double least_eps2 = 0;       ///< kpc^2
    double least_softening = 0;  ///< kpc
    double mass_unit = 1;        ///< the tree's: a power of two near the total mass
    SsOpening opening{};
};

/// Whether so many bodies get the direct sum, and not the tree.
[[nodiscard]] bool sums_directly(const Dynamics& dynamics, std::size_t bodies);

[[nodiscard]] GravitySettings gravity_settings(const Dynamics& dynamics, std::span<const Body> bodies);

/// All x, then all y, then all z, of the positions or the velocities.
[[nodiscard]] std::vector<double> to_columns(std::span<const Body> bodies, Vec3 Body::*member);

/// The masses as the direct sum and as the tree take them.
[[nodiscard]] std::vector<double> direct_masses(std::span<const Body> bodies);
[[nodiscard]] std::vector<float> tree_masses(const GravitySettings& settings, std::span<const Body> bodies);

}  // namespace starstream::nbody
