#pragma once

#include <cstddef>
#include <span>

namespace starstream::nbody {

/// The most points on one side of the problem. Memory grows with the square: about 1 GB at the limit.
inline constexpr std::size_t max_transport_points = 4096;

struct WeightedPoint {
    double x;
    double y;
    double weight;  ///< not negative
};

/// The least cost of moving the lighter set onto the heavier, whose excess stays behind for free,
/// over the heavier set's weight. A unit of weight costs the Euclidean distance that it moves.
/// NaN if either set has no weight, or a weight or distance is not finite.
///
/// The flow problem is solved exactly, for weights and distances rounded to integers of about 60 and
/// 50 bits. Its optimum is unique, so the result does not depend on the solver's choice of flow.
[[nodiscard]] double earth_movers_distance(std::span<const WeightedPoint> from,
                                           std::span<const WeightedPoint> to);

}  // namespace starstream::nbody
