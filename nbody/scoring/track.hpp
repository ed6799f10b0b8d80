// The means and dispersions of a histogram with a survey, for a catalogue's stars and a model's alike.
// docs/catalogues.md has the method.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/track_fit.hpp"

namespace starstream::nbody {

/// What is measured of a star along the track. The velocity is in the Galactic standard of rest.
enum class Quantity { beta, velocity, distance, proper_motion_dec, proper_motion_ra };
inline constexpr std::size_t quantity_count = 5;

/// A star in its bin. The arrays are in the order of Quantity.
struct BinnedStar {
    double along = 0;                             ///< from the bin's centre, in bin widths
    std::array<double, quantity_count> values{};  ///< NaN where there is none
    std::array<double, quantity_count> errors{};
    double weight = 1;

    [[nodiscard]] TrackPoint point(std::size_t quantity) const {
        return {along, values[quantity], errors[quantity] * errors[quantity], weight};
    }
};

/// The number of points of one weight that would give a mean as well (Kish 1965).
[[nodiscard]] double effective_count(std::span<const TrackPoint> points);

/// Fills in the means and dispersions of bin `k`. The histogram has a survey; `stars` are every bin's.
void measure_track(Histogram& histogram, std::size_t k, std::span<const std::vector<BinnedStar>> stars);

}  // namespace starstream::nbody
