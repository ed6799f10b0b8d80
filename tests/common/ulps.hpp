#pragma once

#include <cmath>

namespace starstream {

/// The error of `value`, in units in its last place.
inline double ulps(double value, long double exact) {
    const auto rounded = static_cast<double>(exact);
    return static_cast<double>(std::abs(value - exact) /
                               (std::nextafter(std::abs(rounded), INFINITY) - std::abs(rounded)));
}

}  // namespace starstream
