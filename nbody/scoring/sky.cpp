#include "nbody/scoring/sky.hpp"

#include "common/maths.hpp"

namespace starstream::nbody {
namespace {

constexpr Vec3 x_axis = {1, 0, 0};
constexpr Vec3 y_axis = {0, 1, 0};
constexpr Vec3 z_axis = {0, 0, 1};

Rotation operator*(const Rotation& second, const Rotation& first) {
    const auto row = [&](Vec3 r) { return first.x * r.x + first.y * r.y + first.z * r.z; };
    return {row(second.x), row(second.y), row(second.z)};
}

/// A turn about the unit vector `axis` (Rodrigues' formula).
Rotation turn(Vec3 axis, double degrees) {
    const double c = maths::cos(maths::radians(degrees));
    const double s = maths::sin(maths::radians(degrees));
    const auto row = [&](Vec3 e) {
        const Vec3 along = axis * dot(axis, e);
        return along + (e - along) * c + cross(e, axis) * s;
    };
    return {row(x_axis), row(y_axis), row(z_axis)};
}

}  // namespace

Sun sun_of(const Observation& observation) {
    // The north Galactic pole, and the Galactic longitude of the north celestial pole, for J2000.
    constexpr double pole_right_ascension = 192.85948;
    constexpr double pole_declination = 27.12825;
    constexpr double celestial_pole_longitude = 122.93192;
    return {observation.sun_distance, observation.sun_velocity,
            turn(z_axis, pole_right_ascension) * turn(y_axis, 90 - pole_declination) *
                turn(z_axis, 180 - celestial_pole_longitude)};
}

Rotation stream_frame(const HistogramSettings& settings, bool left_handed) {
    Rotation frame =
        turn(z_axis, -settings.psi) * turn(x_axis, -settings.theta) * turn(z_axis, -settings.phi);
    if (!left_handed) frame.z = -frame.z;
    return frame;
}

}  // namespace starstream::nbody
