// a b + c with a single rounding to nearest, for a system whose C library has no such function.
#pragma once

namespace starstream::maths {

[[nodiscard]] double software_fma(double a, double b, double c);
[[nodiscard]] float software_fma(float a, float b, float c);

}  // namespace starstream::maths
