#pragma once

#include <optional>
#include <span>

#include "nbody/body.hpp"
#include "nbody/softening.hpp"

namespace starstream::nbody {

/// 2T / |W| about the centre of mass, with W = sum of m x . a under the bodies' own softened gravity.
/// It is 1 in equilibrium. A ratio is empty if no gravity binds its bodies.
struct VirialRatios {
    std::optional<double> all;
    std::optional<double> stars;  ///< the light bodies, in the gravity of all
};

/// Exact for up to 512 bodies of each kind. For more, W comes from a fixed sample of pairs, to about 1%.
[[nodiscard]] VirialRatios virial_ratios(std::span<const Body> bodies, const Softening& softening);

/// Notes the ratios in the log. Call it once, on a workunit's initial bodies.
void report_virial_ratios(std::span<const Body> bodies, const Softening& softening);

}  // namespace starstream::nbody
