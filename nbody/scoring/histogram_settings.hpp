#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/vec3.hpp"

namespace starstream::nbody {

/// The shape term of the score: Lua's `nbodyLikelihoodMethod`.
enum class ShapeMethod {
    emd,
    original,
    alt_original,
    chisq_alt,
    poisson,
    kolmogorov,
    kullback_leibler,
    saha
};

/// The stream frame and the grid, in degrees: Lua's `HistogramParams`.
struct HistogramSettings {
    double phi = 128.79;
    double theta = 54.39;
    double psi = 90.70;
    double lambda_start = -50;
    double lambda_end = 50;
    std::int64_t lambda_bins = 34;
    double beta_start = -25;
    double beta_end = 25;
    std::int64_t beta_bins = 10;

    // Where set, these replace the data histogram's own. The first two go together.
    std::optional<Vec3> momentum;        ///< `L`, kpc^2/Gyr
    std::optional<Vec3> momentum_error;  ///< `LErr`
    std::vector<double> emd_ranges;      ///< `EMDRange`: the lower and upper lambda of each range in turn

    /// If set, means and dispersions are taken about a polynomial of this degree in each bin, as a
    /// catalogue's are, and not by the observation's clipping.
    std::optional<std::int64_t> track_degree;

    ShapeMethod method = ShapeMethod::emd;

    bool operator==(const HistogramSettings&) const = default;
};

}  // namespace starstream::nbody
