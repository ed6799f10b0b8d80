// The terms of a score but the shape, for two histograms on one grid. docs/scoring.md has the formulas.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/ranges.hpp"

namespace starstream::nbody {

/// Infinite if in some range the masses differ and neither has an error.
[[nodiscard]] double mass_term(const Histogram& data, const Histogram& model,
                               std::span<const BinRange> ranges);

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
