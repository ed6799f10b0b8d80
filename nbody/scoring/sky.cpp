#include "nbody/scoring/sky.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/error.hpp"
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

Rotation inverse(const Rotation& r) {
    return {{r.x.x, r.y.x, r.z.x}, {r.x.y, r.y.y, r.z.y}, {r.x.z, r.y.z, r.z.z}};
}

/// From Galactic axes to equatorial ones, by the north Galactic pole and the celestial pole's longitude.
Rotation from_galactic(SkyPosition pole, double celestial_pole_longitude) {
    return turn(z_axis, pole.longitude) * turn(y_axis, 90 - pole.latitude) *
           turn(z_axis, 180 - celestial_pole_longitude);
}

/// A workunit's, with the angles for J2000.
Rotation from_galactic() { return from_galactic({192.85948, 27.12825}, 122.93192); }

/// astropy defines Galactic axes in FK5, whose offset from the ICRS is in USNO Circular 179.
Rotation from_astropy_galactic() {
    constexpr double mas = 1 / 3.6e6;
    return turn(z_axis, -22.9 * mas) * turn(y_axis, 9.1 * mas) * turn(x_axis, 19.9 * mas) *
           from_galactic({192.8594812065348, 27.12825118085622}, 122.9319185680026);
}

/// To equatorial axes, from those whose x points from the Sun at the centre.
Rotation from_centre(Vec3 centre) {
    constexpr double level_roll = 58.5986320306;  // astropy's: it lays the Galactic plane along x and y
    const auto [right_ascension, declination, roll] = centre;
    return turn(z_axis, right_ascension) * turn(y_axis, -declination) * turn(x_axis, level_roll - roll);
}

}  // namespace

Sun sun_of(const Observation& observation) {
    const double distance = observation.sun_distance;
    const double height = observation.sun_height;
    const std::optional<Vec3>& centre = observation.galactic_centre;
    Sun sun = {{-distance, 0, 0}, observation.sun_velocity, from_galactic(), {x_axis, y_axis, z_axis}, false};
    if (height == 0 && !centre) return sun;
    if (!(std::abs(height) < distance))
        throw InputError(
            fmt::format("the Sun's height, {} kpc, must be under its distance, {} kpc", height, distance));

    const Rotation tilt = turn(y_axis, -maths::degrees(maths::asin(height / distance)));
    sun.position = {-std::sqrt(distance * distance - height * height), 0, height};
    sun.to_equatorial = (centre ? from_centre(*centre) : from_galactic()) * tilt;
    sun.to_galactic = centre ? inverse(from_astropy_galactic()) * sun.to_equatorial : tilt;
    sun.tilted = true;
    return sun;
}

Rotation stream_frame(const Observation& observation, const HistogramSettings& settings) {
    Rotation frame =
        turn(z_axis, -settings.psi) * turn(x_axis, -settings.theta) * turn(z_axis, -settings.phi);
    if (const Sun sun = sun_of(observation); sun.tilted) frame = frame * sun.to_galactic;
    if (!observation.left_handed) frame.z = -frame.z;
    return frame;
}

std::array<double, 3> stream_angles(const Sun& sun, SkyPosition pole, SkyPosition origin) {
    const Vec3 z = rotate(sun.to_galactic, sky_basis(sun, pole).outward);
    const Vec3 x = rotate(sun.to_galactic, sky_basis(sun, origin).outward);
    if (!(length(cross(z, x)) > 1e-6)) throw InputError("a stream's origin cannot be at a pole of its frame");
    const double phi = polar_angle(z.x, -z.y);
    const Vec3 node = rotate(turn(z_axis, phi), x_axis);
    return {phi, polar_angle(cylindrical_radius(z), z.z), polar_angle(dot(x, cross(z, node)), dot(x, node))};
}

SkyBasis sky_basis(const Sun& sun, SkyPosition equatorial) {
    const double cos_ra = maths::cos(maths::radians(equatorial.longitude));
    const double sin_ra = maths::sin(maths::radians(equatorial.longitude));
    const double cos_dec = maths::cos(maths::radians(equatorial.latitude));
    const double sin_dec = maths::sin(maths::radians(equatorial.latitude));
    const Rotation back = inverse(sun.to_equatorial);
    const Vec3 outward = rotate(back, {cos_dec * cos_ra, cos_dec * sin_ra, sin_dec});
    const Vec3 east = rotate(back, {-sin_ra, cos_ra, 0});
    return {outward, east, cross(outward, east)};
}

}  // namespace starstream::nbody
