// The files of entries that make up kinds(), and what they share.
#pragma once

#include <algorithm>
#include <vector>

#include "nbody/potentials/kind.hpp"
#include "nbody/potentials/kinds/geometry.h"

namespace starstream::nbody {

[[nodiscard]] std::vector<Kind> sphere_kinds();
[[nodiscard]] std::vector<Kind> halo_kinds();
[[nodiscard]] std::vector<Kind> disk_kinds();
[[nodiscard]] std::vector<Kind> tabulated_disk_kinds();
[[nodiscard]] std::vector<Kind> expansion_kinds();

/// It may be negative, as in a sum of disks that stands for an exponential one.
inline constexpr Parameter mass_parameter = {"mass", "mass", Range::finite};
inline constexpr Parameter density_parameter = {"density", "density", Range::finite};

constexpr Parameter length_parameter(const char* name, Range range = Range::positive) {
    return {name, "length", range};
}
constexpr Parameter ratio_parameter(const char* name) { return {name, "", Range::positive, 1}; }

inline SsPart scaled_constants(SsFormula formula, double mass, double a) {
    SsPart part{};
    part.formula = formula;
    part.mass = mass;
    part.a = a;
    part.a2 = std::max(a * a, SS_TINY_SQUARE);
    return part;
}

/// For a kind whose first parameters are its mass and its scale length.
template <SsFormula Formula>
SsPart mass_and_scale(Values v) {
    return scaled_constants(Formula, v[0], v[1]);
}

/// From a mass, a scale length and a scale height.
inline SsPart disk_constants(SsFormula formula, Values v) {
    SsPart part = scaled_constants(formula, v[0], v[1]);
    part.b = v[2];
    part.b2 = std::max(v[2] * v[2], SS_TINY_SQUARE);
    return part;
}

inline double nonzero_radius(Vec3 x) { return std::sqrt(ss_nonzero_radius2(x)); }

}  // namespace starstream::nbody
