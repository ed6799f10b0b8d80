// Chandrasekhar's dynamical friction, in a host whose velocity dispersion comes from Jeans's equation.
#pragma once

#include <array>

#include "nbody/potentials/field.hpp"

namespace starstream::nbody {

/// A quadrature rule along a ray from the Galactic centre. Its size fills whole vectors.
struct Ray {
    static constexpr std::size_t size = 56;

    Vec3 outward;
    std::array<double, size> radii;
    std::array<double, size> weights;
};

struct RayProfile {
    std::array<double, Ray::size> density;
    double pressure;  ///< rho sigma^2 at the ray's start: the rule's sum of rho |g_r|, where rho is positive
};

[[nodiscard]] RayProfile profile_along(const Ray& ray, const Field& host, const Motion& motion);

/// What friction takes from the acceleration of this mass, where the host has this density and sigma^2.
[[nodiscard]] Vec3 drag(double mass, double coulomb_log, double density, double dispersion2, Vec3 velocity);

}  // namespace starstream::nbody
