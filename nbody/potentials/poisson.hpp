// From a density to the tables of kinds/expansions.h. Each function throws InputError for a range or a degree
// that it cannot take, and for a density that is not finite or has an infinite mass at the centre.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "nbody/potentials/part.hpp"

namespace starstream::nbody {

/// The density at each of many points.
using Density = std::function<std::vector<double>(std::span<const Vec3>)>;

/// In kpc. The density goes on as a power law within the first radius, and ends at the second.
struct RadialRange {
    double r_min;
    double r_max;
    int cells_per_e_fold = 16;
};

inline constexpr int max_multipole_degree = 24;
inline constexpr int max_axisymmetric_degree = 512;

/// A multipole table of degree 0, for a density that depends on r alone.
[[nodiscard]] Table spherical_table(const Density& density, RadialRange range);

[[nodiscard]] Table multipole_table(const Density& density, RadialRange range, int lmax, int mmax);

/// It asks for the density only at y = 0 and x > 0. The degree adds to the time to build the table, but not
/// to that of using it.
[[nodiscard]] Table axisymmetric_table(const Density& density, RadialRange range, int lmax);

}  // namespace starstream::nbody
