// What an observer at the Sun measures. Angles are in degrees, proper motions in mas/yr. Every
// function is free of branches and tables, so that a loop over it vectorises.
#pragma once

#include "common/portable.h"

namespace starstream::nbody {

inline constexpr double mas_per_year_in_radian_per_gyr = 180 / SS_PI * 3600 / 1e6;

/// The rows of a matrix.
struct Rotation {
    SsVec3 x, y, z;
};

struct Sun {
    SsVec3 position;  ///< its y is 0
    SsVec3 velocity;
    Rotation to_equatorial;  ///< from the bodies' axes
    Rotation to_galactic;    ///< from those to the axes of l and b
    bool tilted;             ///< `to_galactic` is not the identity
};

struct SkyPosition {
    double longitude;
    double latitude;
};

struct SkyMotion {
    double distance;
    double line_of_sight_velocity;  ///< kpc/Gyr, in the Galactic standard of rest
    double proper_motion_dec;
    double proper_motion_ra;  ///< includes cos(dec)
};

SS_FN SsVec3 rotate(const Rotation& rotation, SsVec3 v) {
    return {ss_dot(rotation.x, v), ss_dot(rotation.y, v), ss_dot(rotation.z, v)};
}

SS_FN SsVec3 offset_from(const Sun& sun, SsVec3 position) { return ss_subtract(position, sun.position); }

SS_FN double cylindrical_radius(SsVec3 v) { return ss_sqrt(v.x * v.x + v.y * v.y); }

/// atan2(y, x) in degrees, to a few ulp. 0 at the origin.
SS_FN double polar_angle(double y, double x) {
    const double near = ss_min(ss_abs(x), ss_abs(y));
    const double far = ss_max(ss_abs(x), ss_abs(y));

    // The angle in the first octant is 0, 22.5 or 45 degrees plus atan t, with |t| < 0.2.
    const bool past_first = near > 0.1989 * far;
    const bool past_second = near > 0.6682 * far;
    const double base = (past_first ? 22.5 : 0.0) + (past_second ? 22.5 : 0.0);
    const double tangent = ss_max(past_second ? 1.0 : 0.0, past_first ? 0.41421356237309503 : 0.0);
    const double t = (near - tangent * far) / (far > 0 ? far + tangent * near : 1.0);

    // Taylor's series, whose next term is under 2e-17 of the first.
    const double t2 = t * t;
    const double t4 = t2 * t2;
    const double even = -1.0 / 3 - t4 * (1.0 / 7 + t4 * (1.0 / 11 + t4 * (1.0 / 15 + t4 * (1.0 / 19))));
    const double odd = 1.0 / 5 + t4 * (1.0 / 9 + t4 * (1.0 / 13 + t4 * (1.0 / 17 + t4 * (1.0 / 21))));
    const double in_octant = base + (t + t * t2 * (even + t2 * odd)) * (180 / SS_PI);

    const double in_quadrant = ss_abs(y) > ss_abs(x) ? 90 - in_octant : in_octant;
    return __builtin_copysign(x < 0 ? 180 - in_quadrant : in_quadrant, y);
}

/// With the longitude from 0 to 360.
SS_FN SkyPosition direction_of(SsVec3 v) {
    const double longitude = polar_angle(v.y, v.x);
    return {longitude < 0 ? longitude + 360 : longitude, polar_angle(v.z, cylindrical_radius(v))};
}

/// Galactic (l, b).
SS_FN SkyPosition galactic_position(const Sun& sun, SsVec3 position) {
    const SsVec3 offset = offset_from(sun, position);
    return direction_of(sun.tilted ? rotate(sun.to_galactic, offset) : offset);
}

/// Along a stream (lambda, from -180 to 180) and across it (beta). Beta is NaN for a body that has
/// no direction: at the Sun, or too far for a distance.
SS_FN SkyPosition stream_position(const Sun& sun, const Rotation& to_stream, SsVec3 position) {
    const SsVec3 q = rotate(to_stream, offset_from(sun, position));
    const double beta = -polar_angle(q.z, cylindrical_radius(q));
    const double r2 = ss_dot(q, q);
    const double if_off_sun = r2 > 0 ? beta : __builtin_nan("");
    return {polar_angle(q.y, q.x), r2 < __builtin_inf() ? if_off_sun : __builtin_nan("")};
}

/// The velocities are NaN for a body at the Sun.
SS_FN SkyMotion sky_motion(const Sun& sun, SsVec3 position, SsVec3 velocity) {
    const SsVec3 p = offset_from(sun, position);
    const double distance = ss_sqrt(ss_dot(p, p));
    const double per_distance = 1 / distance;

    const SsVec3 e = rotate(sun.to_equatorial, p);
    const SsVec3 u = rotate(sun.to_equatorial, ss_subtract(velocity, sun.velocity));
    const double radius = cylindrical_radius(e);
    const double per_radius = 1 / (radius > 0 ? radius : 1.0);
    const double cos_ra = radius > 0 ? e.x * per_radius : 1.0;
    const double sin_ra = e.y * per_radius;
    const double northward = (radius * u.z - e.z * (cos_ra * u.x + sin_ra * u.y)) * per_distance;
    const double eastward = cos_ra * u.y - sin_ra * u.x;
    const double scale = mas_per_year_in_radian_per_gyr * per_distance;
    return {distance, ss_dot(p, velocity) * per_distance, northward * scale, eastward * scale};
}

}  // namespace starstream::nbody
