#include "nbody/scoring/sky.hpp"

#include <cmath>
#include <cstddef>
#include <numbers>

#include "common/maths.hpp"

namespace starstream::nbody {
namespace {

Vec3 rotate(const Rotation& rotation, Vec3 v) {
    return {dot(rotation[0], v), dot(rotation[1], v), dot(rotation[2], v)};
}

Rotation compose(const Rotation& second, const Rotation& first) {
    const auto row = [&](Vec3 r) { return r.x * first[0] + r.y * first[1] + r.z * first[2]; };
    return {row(second[0]), row(second[1]), row(second[2])};
}

/// A turn about the unit vector `axis` (Rodrigues' formula).
Rotation turn(Vec3 axis, double degrees) {
    const double c = maths::cos(maths::radians(degrees));
    const double s = maths::sin(maths::radians(degrees));
    const auto row = [&](Vec3 e) {
        const Vec3 along = axis * dot(axis, e);
        return along + (e - along) * c + cross(e, axis) * s;
    };
    return {row({1, 0, 0}), row({0, 1, 0}), row({0, 0, 1})};
}

constexpr Vec3 x_axis = {1, 0, 0};
constexpr Vec3 y_axis = {0, 1, 0};
constexpr Vec3 z_axis = {0, 0, 1};

// The Galactic pole's right ascension and declination, and the celestial pole's longitude. These
// are MilkyWay@home's rounded values, which its data assume; they are not those of J2000.
constexpr double pole_right_ascension = 192;
constexpr double pole_declination = 27.4;
constexpr double celestial_pole_longitude = 123;

constexpr double mas_per_year_in_radian_per_gyr = 180 / std::numbers::pi * 3600 / 1e6;

double equatorial_radius(Vec3 v) { return std::sqrt(v.x * v.x + v.y * v.y); }

}  // namespace

// Several times faster than maths::atan2, which would be most of the cost of a histogram.
double polar_angle(double y, double x) {
    const double near = ss_min(std::abs(x), std::abs(y));
    const double far = ss_max(std::abs(x), std::abs(y));
    if (far == 0) return 0;

    // The angle in the first octant is k 11.25 degrees plus atan t, with |t| < 0.1.
    static constexpr std::array<double, 5> tangents = {0, 0.198912367379658, 0.41421356237309503,
                                                       0.6681786379192989, 1};
    std::size_t k = 0;
    for (const double between : {0.0985, 0.3033, 0.5345, 0.8207}) k += near > between * far ? 1 : 0;
    const double t = (near - tangents[k] * far) / (far + tangents[k] * near);

    // Taylor's series, whose next term is under 1e-17 of the first, in Estrin's order for speed.
    const double t2 = t * t;
    const double t4 = t2 * t2;
    const double low = (-1.0 / 3 + t2 * (1.0 / 5)) + t4 * (-1.0 / 7 + t2 * (1.0 / 9));
    const double high = (-1.0 / 11 + t2 * (1.0 / 13)) + t4 * (-1.0 / 15);
    const double rest = t + t * t2 * (low + t4 * t4 * high);
    const double in_octant = 11.25 * static_cast<double>(k) + rest * (180 / std::numbers::pi);

    // A table, since the octants of successive bodies are too random to branch on.
    static constexpr std::array<double, 4> starts = {0, 90, 180, 90};
    static constexpr std::array<double, 4> senses = {1, -1, -1, 1};
    const std::size_t octant = (std::abs(y) > std::abs(x) ? 1 : 0) + (x < 0 ? 2 : 0);
    return std::copysign(starts[octant] + senses[octant] * in_octant, y);
}

Observer::Observer(const Context& context)
    : sun_distance_(context.sun_distance),
      sun_velocity_(context.sun_velocity),
      to_equatorial_(compose(compose(turn(z_axis, pole_right_ascension), turn(y_axis, 90 - pole_declination)),
                             turn(z_axis, 180 - celestial_pole_longitude))) {}

SkyPosition Observer::galactic(Vec3 position) const {
    const Vec3 p = offset(position);
    const double l = polar_angle(p.y, p.x);
    return {l < 0 ? l + 360 : l, polar_angle(p.z, equatorial_radius(p))};
}

SkyMotion Observer::motion(Vec3 position, Vec3 velocity) const {
    const Vec3 p = offset(position);
    const double distance = length(p);
    const double per_distance = 1 / distance;

    const Vec3 e = rotate(to_equatorial_, p);
    const Vec3 u = rotate(to_equatorial_, velocity - sun_velocity_);
    const double radius = equatorial_radius(e);
    const double cos_ra = radius > 0 ? e.x / radius : 1;
    const double sin_ra = radius > 0 ? e.y / radius : 0;
    const double northward = (radius * u.z - e.z * (cos_ra * u.x + sin_ra * u.y)) * per_distance;
    const double eastward = cos_ra * u.y - sin_ra * u.x;
    const double scale = mas_per_year_in_radian_per_gyr * per_distance;
    return {distance, dot(p, velocity) * per_distance, northward * scale, eastward * scale};
}

StreamFrame::StreamFrame(const HistogramSettings& settings)
    : to_stream_(compose(compose(turn(z_axis, -settings.psi), turn(x_axis, -settings.theta)),
                         turn(z_axis, -settings.phi))) {}

SkyPosition StreamFrame::coordinates(Vec3 offset) const {
    const Vec3 q = rotate(to_stream_, offset);
    return {polar_angle(q.y, q.x), -polar_angle(q.z, equatorial_radius(q))};
}

}  // namespace starstream::nbody
