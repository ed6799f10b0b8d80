#include "nbody/potentials/friction.hpp"

#include <algorithm>
#include <numbers>

#include "common/maths.hpp"

namespace starstream::nbody {

RayProfile profile_along(const Ray& ray, const Field& host, const Motion& motion) {
    static const Simd simd = best_simd();
    std::array<double, Ray::size> x, y, z;
    for (std::size_t i = 0; i < Ray::size; ++i) {
        x[i] = ray.radii[i] * ray.outward.x;
        y[i] = ray.radii[i] * ray.outward.y;
        z[i] = ray.radii[i] * ray.outward.z;
    }
    const FieldPoints points = {x.data(), y.data(), z.data(), Ray::size};
    RayProfile profile{};
    std::array<double, Ray::size> gx{}, gy{}, gz{};
    host.density(simd, motion, points, profile.density.data());
    host.add(simd, motion, points, gx.data(), gy.data(), gz.data());
    for (std::size_t i = 0; i < Ray::size; ++i) {
        profile.pressure += ray.weights[i] * std::max(profile.density[i], 0.0) *
                            std::abs(dot({gx[i], gy[i], gz[i]}, ray.outward));
    }
    return profile;
}

Vec3 drag(double mass, double coulomb_log, double density, double dispersion2, Vec3 velocity) {
    constexpr double least_speed = 0x1p-8;
    const double speed = std::max(length(velocity), least_speed);
    const double chi = speed / std::sqrt(2 * dispersion2);
    const double slower = maths::erf(chi) - 2 * std::numbers::inv_sqrtpi * chi * maths::exp(-chi * chi);
    const double strength = 4 * std::numbers::pi * mass * coulomb_log * density * slower;
    return velocity * (strength / (speed * speed * speed));
}

}  // namespace starstream::nbody
