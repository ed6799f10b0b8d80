#pragma once

#include <span>

namespace starstream::nbody {

struct WeightedPoint {
    double x;
    double y;
    double weight;  ///< not negative
};

/// Whether each set shares one y, or each one x. Their distance then takes near-linear time.
[[nodiscard]] bool are_parallel_lines(std::span<const WeightedPoint> from, std::span<const WeightedPoint> to);

/// The least cost of moving the lighter set onto the heavier, whose excess stays behind for free,
/// over the heavier set's weight. A unit of weight costs the Euclidean distance that it moves.
/// NaN if either set has no weight, or a weight or distance is not finite.
///
/// The flow problem is solved exactly, for weights rounded to 60 bits and distances to 47 or more.
[[nodiscard]] double earth_movers_distance(std::span<const WeightedPoint> from,
                                           std::span<const WeightedPoint> to);

}  // namespace starstream::nbody
