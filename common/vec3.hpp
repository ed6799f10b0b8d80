#pragma once

#include <cmath>

#include "common/portable.h"

// The operators are global, like the C struct that they belong to.
inline SsVec3 operator+(SsVec3 a, SsVec3 b) { return ss_add(a, b); }
inline SsVec3 operator-(SsVec3 a, SsVec3 b) { return ss_subtract(a, b); }
inline SsVec3 operator-(SsVec3 a) { return {-a.x, -a.y, -a.z}; }
inline SsVec3 operator*(SsVec3 a, double s) { return ss_scale(a, s); }
inline SsVec3 operator*(double s, SsVec3 a) { return ss_scale(a, s); }
inline SsVec3 operator/(SsVec3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
inline SsVec3& operator+=(SsVec3& a, SsVec3 b) { return a = a + b; }
inline SsVec3& operator-=(SsVec3& a, SsVec3 b) { return a = a - b; }
inline bool operator==(SsVec3 a, SsVec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

namespace starstream {

using Vec3 = SsVec3;

inline double dot(Vec3 a, Vec3 b) { return ss_dot(a, b); }
inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline bool is_finite(Vec3 a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

}  // namespace starstream
