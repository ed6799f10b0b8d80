// What an observer at the Sun measures. Angles are in degrees, proper motions in mas/yr.
#pragma once

#include <array>

#include "common/vec3.hpp"
#include "nbody/context.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// atan2(y, x) in degrees, to 3 ulp, from exactly specified operations. 0 at the origin.
[[nodiscard]] double polar_angle(double y, double x);

using Rotation = std::array<Vec3, 3>;  ///< the rows of its matrix

struct SkyPosition {
    double longitude;
    double latitude;
};

struct SkyMotion {
    double distance;
    double line_of_sight_velocity;  ///< the Sun's own motion is not removed
    double proper_motion_dec;
    double proper_motion_ra;  ///< includes cos(dec)
};

class Observer {
public:
    explicit Observer(const Context& context);

    /// A galactocentric position as an offset from the Sun.
    [[nodiscard]] Vec3 offset(Vec3 position) const {
        return {position.x + sun_distance_, position.y, position.z};
    }

    /// Galactic (l, b), with l from 0 to 360.
    [[nodiscard]] SkyPosition galactic(Vec3 position) const;

    /// The velocities are NaN for a body at the Sun.
    [[nodiscard]] SkyMotion motion(Vec3 position, Vec3 velocity) const;

private:
    double sun_distance_;
    Vec3 sun_velocity_;
    Rotation to_equatorial_;
};

/// Coordinates along a stream (lambda, from -180 to 180) and across it (beta).
class StreamFrame {
public:
    explicit StreamFrame(const HistogramSettings& settings);

    /// `offset` is from the Sun.
    [[nodiscard]] SkyPosition coordinates(Vec3 offset) const;

private:
    Rotation to_stream_;
};

}  // namespace starstream::nbody
