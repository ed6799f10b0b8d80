#pragma once

namespace starstream::nbody {

/// A function of the radius at one point, with its first two derivatives.
struct Curve {
    double value = 0;
    double slope = 0;
    double curvature = 0;
};

inline Curve operator*(const Curve& a, const Curve& b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope,
            a.curvature * b.value + 2 * a.slope * b.slope + a.value * b.curvature};
}
inline Curve operator*(double k, const Curve& a) { return {k * a.value, k * a.slope, k * a.curvature}; }
inline Curve operator+(const Curve& a, const Curve& b) {
    return {a.value + b.value, a.slope + b.slope, a.curvature + b.curvature};
}
inline Curve operator-(const Curve& a, const Curve& b) {
    return {a.value - b.value, a.slope - b.slope, a.curvature - b.curvature};
}

}  // namespace starstream::nbody
