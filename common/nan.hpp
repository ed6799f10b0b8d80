#pragma once

#include <cmath>

namespace starstream {

/// Call it on a number that is about to become text: x86 gives "-nan" where Arm gives "nan".
inline double with_plain_nan(double value) { return std::isnan(value) ? std::abs(value) : value; }

}  // namespace starstream
