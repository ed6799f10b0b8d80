// The frames for the functions of sky_formulas.hpp. Angles are in degrees.
#pragma once

#include <array>

#include "nbody/observation.hpp"
#include "nbody/scoring/histogram_settings.hpp"
#include "nbody/scoring/sky_formulas.hpp"

namespace starstream::nbody {

/// Throws InputError if the Sun is higher above the plane than it is far from the centre.
[[nodiscard]] Sun sun_of(const Observation& observation);

/// From the bodies' axes to the stream's. Without `left_handed` the pole is mirrored, and with it beta.
[[nodiscard]] Rotation stream_frame(const Observation& observation, const HistogramSettings& settings);

/// Phi, theta and psi of the frame with this pole, whose longitude is 0 at `origin`. Both are equatorial.
/// Throws InputError if the origin is at a pole.
[[nodiscard]] std::array<double, 3> stream_angles(const Sun& sun, SkyPosition pole, SkyPosition origin);

/// Unit vectors at a place on the sky, in the bodies' axes.
struct SkyBasis {
    Vec3 outward;
    Vec3 east;
    Vec3 north;
};

[[nodiscard]] SkyBasis sky_basis(const Sun& sun, SkyPosition equatorial);

/// What the Sun's own motion adds to a heliocentric velocity to bring it to the Galactic standard of rest.
[[nodiscard]] inline double solar_reflex(const Sun& sun, Vec3 outward) { return dot(sun.velocity, outward); }

}  // namespace starstream::nbody
