// The loops that best-likelihood tracking runs after every step, for each SIMD level.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/simd.hpp"
#include "nbody/body.hpp"
#include "nbody/scoring/sky_formulas.hpp"

namespace starstream::nbody {

/// Some bodies of an array.
struct BodySelection {
    const Body* bodies;
    const std::uint32_t* indices;
    std::size_t count;
};

/// Arrays for the members of SkyMotion.
struct MotionColumns {
    double* distance;
    double* line_of_sight_velocity;
    double* proper_motion_dec;
    double* proper_motion_ra;
};

/// The values that lie strictly within `half_width` of `centre`.
struct Window {
    double centre;
    double half_width;
};

struct Moments {
    double count;
    double mean;     ///< NaN if the count is 0
    double squares;  ///< the sum of the squared deviations from the mean
};

SS_SIMD_DECLARE(void stream_positions(const Sun& sun, const Rotation& to_stream, BodySelection selection,
                                      double* lambda, double* beta))
SS_SIMD_DECLARE(void sky_motions(const Sun& sun, BodySelection selection, MotionColumns columns))
SS_SIMD_DECLARE(Moments moments_within(const double* values, std::size_t count, Window window))

}  // namespace starstream::nbody
