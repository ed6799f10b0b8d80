#include "nbody/scoring/grid.hpp"

#include <fmt/core.h>

#include "common/error.hpp"
#include "nbody/scoring/histogram.hpp"

namespace starstream::nbody {

Axis::Axis(std::string_view name, double start, double end, std::int64_t bins)
    : start_(start), bins_(static_cast<double>(bins)), width_((end - start) / bins_) {
    if (bins < 1 || bins > max_histogram_bins)
        throw InputError(
            fmt::format("{}Bins is {}, but must be from 1 to {}", name, bins, max_histogram_bins));
    if (!std::isfinite(width_)) throw InputError(fmt::format("{0}Start and {0}End must be finite", name));
    if (width_ == 0 && bins > 1)
        throw InputError(
            fmt::format("{0}Start equals {0}End, so {0}Bins must be 1, and not {1}", name, bins));
}

Grid::Grid(const HistogramSettings& settings)
    : lambda("lambda", settings.lambda_start, settings.lambda_end, settings.lambda_bins),
      beta("beta", settings.beta_start, settings.beta_end, settings.beta_bins) {
    if (settings.lambda_bins * settings.beta_bins > max_histogram_bins)
        throw InputError(
            fmt::format("lambdaBins times betaBins is over the limit of {}", max_histogram_bins));
}

}  // namespace starstream::nbody
