#pragma once

#include <span>
#include <vector>

#include "nbody/body.hpp"
#include "nbody/context.hpp"

namespace starstream::nbody::testing {

/// The accelerations of every `stride`-th body by MilkyWay@home's method: an octree that each body
/// walks alone, with traceless quadrupoles (Barnes & Hut 1986). It sets the accuracy to be met.
std::vector<Vec3> classic_gravity(const Context& context, std::span<const Body> bodies, std::size_t stride);

/// The same by the direct sum.
std::vector<Vec3> exact_gravity(const Softening& softening, std::span<const Body> bodies, std::size_t stride);

}  // namespace starstream::nbody::testing
