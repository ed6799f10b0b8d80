// Means and dispersions after outliers are rejected.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/simd.hpp"
#include "common/vec3.hpp"
#include "nbody/observation.hpp"
#include "nbody/scoring/histogram.hpp"

namespace starstream::nbody {

struct ClippedStatistics {
    Measurement mean;                 ///< no value if 10 or fewer remain
    Measurement dispersion = {0, 0};  ///< from the last pass that kept more than 10
};

/// Each pass keeps those of all the values that lie within `clipping.sigma` dispersions of the last
/// pass's mean, so a rejected value can return.
[[nodiscard]] ClippedStatistics clip(std::span<const double> values, Clipping clipping, std::int64_t passes,
                                     Simd simd);

struct Spread {
    Vec3 mean;
    Vec3 deviation;
};

/// Each pass drops for good the vectors that are outliers in any component. `clipping.correction`
/// multiplies the deviation here, and not its square. Empty if no vector is left.
[[nodiscard]] std::optional<Spread> clip_vectors(std::vector<Vec3> vectors, Clipping clipping,
                                                 std::int64_t passes);

}  // namespace starstream::nbody
