// The stretches of a stream over which the shape and mass terms are taken.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "nbody/scoring/earth_mover.hpp"
#include "nbody/scoring/histogram.hpp"

namespace starstream::nbody {

/// The most bins in all ranges together, a bin counting once for each range that holds it.
inline constexpr std::size_t max_ranged_bins = std::size_t{1} << 20;

/// The most bins in a range that is not one row or column. Several such ranges share the limit, by the
/// sum of their squares. docs/scoring.md has the time and memory at this size.
inline constexpr std::size_t max_plane_bins = 4096;

/// The data's used bins in one range.
struct BinRange {
    std::vector<std::size_t> bins;  ///< by index; never empty
    LambdaRange centres;            ///< the least and the greatest of theirs
};

/// Those of the data's `EMDRange`, or else one of every used bin. Throws InputError if one holds no
/// object, or they are over max_ranged_bins.
[[nodiscard]] std::vector<BinRange> ranges_of(const Histogram& data);

/// The sum of the bins' counts, each rounded.
[[nodiscard]] double whole_objects(const Histogram& histogram, const BinRange& range);

/// The bins' centres, each weighing its count over `total`.
[[nodiscard]] std::vector<WeightedPoint> weighted_centres(const Histogram& histogram, const BinRange& range,
                                                          double total);

/// Throws InputError if the earth mover's distances are over max_plane_bins. Only the centres decide.
void check_transport_size(const Histogram& data, const Histogram& model, std::span<const BinRange> ranges);

}  // namespace starstream::nbody
