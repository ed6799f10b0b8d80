#pragma once

#include <string>

#include "nbody/scoring/histogram.hpp"

namespace starstream::nbody {

/// A histogram file without its comments. `enclosed` puts it between <histogram> and </histogram>,
/// as under BOINC. A layout of under 9 columns is written with 9.
[[nodiscard]] std::string format_histogram(const Histogram& histogram, bool enclosed = false);

/// The header lines that record a survey, with every bit of it.
[[nodiscard]] std::string format_survey(const Survey& survey);

/// The comments that name the columns of format_histogram().
[[nodiscard]] std::string histogram_column_comment(const Histogram& histogram);

}  // namespace starstream::nbody
