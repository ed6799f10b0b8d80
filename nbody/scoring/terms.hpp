// The terms of a score, for two histograms on one grid. docs/scoring.md has the formulas.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "common/vec3.hpp"
#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// The used bins of one range, by index.
using BinList = std::vector<std::size_t>;

/// The sum of the bins' counts, each rounded.
[[nodiscard]] double whole_objects(const Histogram& histogram, const BinList& bins);

/// NaN if the model has no object in some range, or is over 50 degrees from the data.
[[nodiscard]] double earth_mover_term(const Histogram& data, const Histogram& model,
                                      std::span<const BinList> ranges);

/// The shape term of any method but the earth mover's.
[[nodiscard]] double binwise_shape_term(const Histogram& data, const Histogram& model, ShapeMethod method);

[[nodiscard]] double mass_term(const Histogram& data, const Histogram& model);

/// What one bin adds to a dispersion's or a mean's term.
struct BinTerm {
    std::size_t bin;
    Measurement data;
    Measurement model;  ///< after any smoothing
    double value;
};

/// One entry for each used bin in which the data have a value.
[[nodiscard]] std::vector<BinTerm> statistic_terms(const Histogram& data, const Histogram& model,
                                                   Statistic statistic);

/// NaN if either has no momentum.
[[nodiscard]] double momentum_term(const Histogram& data, const Histogram& model);

}  // namespace starstream::nbody
