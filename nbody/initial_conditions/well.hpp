// The potential well of a dwarf's components together, on a grid of radii.
#pragma once

#include <span>
#include <vector>

#include "nbody/initial_conditions/profile.hpp"

namespace starstream::nbody {

struct WellNode {
    double radius = 0;
    double pull = 0;        ///< the inward acceleration
    double pull_slope = 0;  ///< its derivative by the radius
    double psi = 0;         ///< minus the potential
    double drop = 0;        ///< psi here less psi at the next node, free of cancellation; psi at the last
};

/// About 2,000 nodes, rising evenly in ln r from deep in the centre to far past the bodies. Each
/// profile's bound is a node, and a break has one just to either side. `eps2` has, for each profile, the
/// Plummer softening of its pull. Throws InputError if the lengths are too far apart for the grid.
[[nodiscard]] std::vector<WellNode> potential_well(std::span<const Profile> profiles,
                                                   std::span<const double> eps2);

/// The mass of `profile` within each node.
[[nodiscard]] std::vector<double> enclosed_masses(const Profile& profile, std::span<const WellNode> well);

}  // namespace starstream::nbody
