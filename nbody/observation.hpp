#pragma once

#include <cstdint>
#include <optional>

#include "common/vec3.hpp"
#include "nbody/level.hpp"

namespace starstream::nbody {

/// How one statistic's outliers are rejected.
struct Clipping {
    double sigma = 2.5;         ///< the cut, in standard deviations
    double correction = 1.111;  ///< the factor that restores the clipped variance

    bool operator==(const Clipping&) const = default;
};

/// Who observes the stars, what is measured of them, and at which steps.
struct Observation {
    Level level = oldest_level;

    double sun_distance = 8;  ///< from the Galactic centre; the Sun is on the side of negative x, at y = 0
    double sun_height = 0;    ///< its z
    /// The centre's right ascension and declination, and the roll about it, in degrees. They set the axes
    /// as in astropy's Galactocentric frame. Without them, the centre is at l = b = 0.
    std::optional<Vec3> galactic_centre;
    Vec3 sun_velocity = {10.3, 229.2, 6.9};
    bool left_handed = true;  ///< false reverses the sign of beta

    bool use_beta_dispersion = true;
    bool use_velocity_dispersion = false;
    bool use_beta_mean = false;
    bool use_velocity_mean = false;
    bool use_distance = false;
    bool use_proper_motion = false;
    bool use_momentum = false;
    Clipping beta_clipping;
    Clipping velocity_clipping;
    Clipping distance_clipping;
    Clipping proper_motion_clipping;
    Clipping momentum_clipping;
    std::int64_t clipping_passes = 6;

    bool use_best_likelihood = false;
    double best_likelihood_start = 0.95;  ///< as a fraction of the run
    std::int64_t calibration_runs = 0;    ///< further passes, which set a bar's clock by the best step

    bool operator==(const Observation&) const = default;
};

}  // namespace starstream::nbody
