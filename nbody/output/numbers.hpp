#pragma once

#include <cstddef>
#include <string>

namespace starstream::nbody {

/// Appends what printf's "%*.*f" gives in the C locale, but every NaN as "nan".
void append_fixed(std::string& text, double value, int decimals = 15, std::size_t width = 0);

[[nodiscard]] std::string fixed(double value, int decimals = 15);

}  // namespace starstream::nbody
