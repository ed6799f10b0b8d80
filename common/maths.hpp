// Elementary functions for host code, with the same bits on every system. The C library's differ in
// the last place between systems and between CPUs, so no result may pass through them.
// Each is within 0.52 of a unit in the last place, and treats zeros, infinities and NaN as C does.
#pragma once

#include <numbers>

namespace starstream::maths {

constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180.0; }
constexpr double degrees(double radians) { return radians * 180.0 / std::numbers::pi; }

double sin(double x);
double cos(double x);
double tan(double x);
double asin(double x);
double acos(double x);
double atan(double x);
double sinh(double x);
double cosh(double x);
double tanh(double x);
double exp(double x);
double exp2(double x);
double exp10(double x);
double log(double x);
double log10(double x);
double log1p(double x);
double cbrt(double x);
double erf(double x);
double sinpi(double x);
double cospi(double x);
double pow(double x, double y);
double atan2(double y, double x);
double hypot(double x, double y);

}  // namespace starstream::maths
