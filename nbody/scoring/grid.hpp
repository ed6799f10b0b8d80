// The bins of a workunit's histogram. Angles are in degrees.
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// Equal bins along one coordinate, which may descend. One bin of no width holds every value.
class Axis {
public:
    /// Throws InputError unless these make an axis. `name` starts its keys in `HistogramParams`.
    Axis(std::string_view name, double start, double end, std::int64_t bins);

    /// -1 outside, and for NaN.
    [[nodiscard]] std::int32_t bin(double x) const {
        const double place = width_ != 0 ? (x - start_) / width_ : 0 * x;
        return place >= 0 && place < bins_ ? static_cast<std::int32_t>(place) : -1;
    }
    [[nodiscard]] double centre(std::int64_t i) const {
        return start_ + (static_cast<double>(i) + 0.5) * width_;
    }
    [[nodiscard]] double bin_size() const { return std::abs(width_); }

private:
    double start_;
    double bins_;
    double width_;  ///< negative if the axis descends
};

struct Grid {
    /// Throws InputError, naming the key, unless the settings describe a grid.
    explicit Grid(const HistogramSettings& settings);

    Axis lambda;
    Axis beta;
};

/// The first of lambda, lambda + 360 and lambda - 360 that `holds`, or else NaN.
[[nodiscard]] double wrapped(double lambda, const auto& holds) {
    for (const double turn : {0.0, 360.0, -360.0}) {
        if (holds(lambda + turn)) return lambda + turn;
    }
    return std::nan("");
}

}  // namespace starstream::nbody
