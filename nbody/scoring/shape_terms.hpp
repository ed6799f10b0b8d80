// The shape term of a score, for two histograms on one grid. docs/scoring.md has the formulas.
#pragma once

#include <span>

#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/histogram_settings.hpp"
#include "nbody/scoring/ranges.hpp"

namespace starstream::nbody {

/// What a range's earth mover's distance is measured against.
enum class DistanceScale {
    fifty_degrees,  ///< and the ranges are averaged, by the data's counts
    span_of_range,  ///< and the ranges are summed
};

/// NaN if in some range the model has no object, or is farther from the data than the scale.
[[nodiscard]] double earth_mover_term(const Histogram& data, const Histogram& model,
                                      std::span<const BinRange> ranges, DistanceScale scale);

/// That of any other method, over all the data's used bins. NaN if the model has no object in them.
[[nodiscard]] double binwise_shape_term(const Histogram& data, const Histogram& model, ShapeMethod method);

}  // namespace starstream::nbody
