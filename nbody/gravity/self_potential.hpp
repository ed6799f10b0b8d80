#pragma once

#include <span>
#include <vector>

#include "cl_util/engine.hpp"
#include "nbody/body.hpp"
#include "nbody/softening.hpp"

namespace starstream::nbody {

/// At each body, the softened potential of all the others, in (kpc/Gyr)^2. It is summed on the CPU, to
/// about 1e-4, and no engine changes its bits.
[[nodiscard]] std::vector<double> self_potential(const cl_util::Engine& engine, const Softening& softening,
                                                 std::span<const Body> bodies);

}  // namespace starstream::nbody
