#pragma once

#include <string>

#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/score.hpp"

namespace starstream::nbody {

/// The line `<search_likelihood>`, which holds minus the total.
[[nodiscard]] std::string total_tag(const Score& score);

/// total_tag(), then a line for each term.
[[nodiscard]] std::string result_tags(const Score& score);

/// A line for the log, without its line end: in how many of the measured entries the model has no value.
[[nodiscard]] std::string describe_entries(const Score& score);

/// Tables for people: the terms, the bins whose counts differ most, and the bins that add most to
/// the dispersions and means.
[[nodiscard]] std::string explain_match(const Histogram& data, const Histogram& model, const Score& score);

}  // namespace starstream::nbody
