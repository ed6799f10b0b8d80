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
        const double at = place(x);
        return at >= 0 && at < bins_ ? static_cast<std::int32_t>(at) : -1;
    }
    /// From the start, in bins.
    [[nodiscard]] double place(double x) const { return width_ != 0 ? (x - start_) / width_ : 0 * x; }
    [[nodiscard]] std::int32_t bins() const { return static_cast<std::int32_t>(bins_); }
    [[nodiscard]] double centre(std::int64_t i) const {
        return start_ + (static_cast<double>(i) + 0.5) * width_;
    }
    [[nodiscard]] double bin_size() const { return std::abs(width_); }

private:
    double start_;
    double bins_;
    double width_;  ///< negative if the axis descends
};

/// The first of lambda, lambda + 360 and lambda - 360 that `holds`, or else NaN.
[[nodiscard]] double wrapped(double lambda, const auto& holds) {
    for (const double turn : {0.0, 360.0, -360.0}) {
        if (holds(lambda + turn)) return lambda + turn;
    }
    return std::nan("");
}

struct Grid {
    /// Throws InputError, naming the key, unless the settings describe a grid.
    explicit Grid(const HistogramSettings& settings);

    /// A star's lambda in the turn that lies on the grid, or else NaN.
    [[nodiscard]] double on_grid(double star_lambda) const {
        return wrapped(star_lambda, [this](double turned) { return lambda.bin(turned) >= 0; });
    }

    /// The index in a histogram's bins; -1 outside.
    [[nodiscard]] std::int32_t bin(double star_lambda, double star_beta) const {
        const std::int32_t i = lambda.bin(on_grid(star_lambda));
        const std::int32_t j = beta.bin(star_beta);
        return i >= 0 && j >= 0 ? i * beta.bins() + j : -1;
    }

    /// How far a star is from the centre of its bin, in bin widths towards the next.
    [[nodiscard]] double along(double star_lambda) const {
        const double place = lambda.place(on_grid(star_lambda));
        return place - std::floor(place) - 0.5;
    }

    Axis lambda;
    Axis beta;
};

}  // namespace starstream::nbody
