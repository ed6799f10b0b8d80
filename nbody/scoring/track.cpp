#include "nbody/scoring/track.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace starstream::nbody {
namespace {

/// How far along the stream, in bins, a sparse bin may look for the track's shape.
constexpr std::int64_t widest_reach = 4;

/// The cut, in standard deviations, and the factor that restores a Gaussian's variance after it.
constexpr double cut = 3;
constexpr double cut_correction = 1.02739;

/// The first cuts are at this many median absolute residuals, which are five of a Gaussian's deviations.
/// Among a dozen values an outlier inflates the deviation enough to pass the plain cut.
constexpr double median_cut = 7.4;
constexpr int median_passes = 3;
constexpr int most_passes = 20;

struct Statistics {
    Statistic mean;
    std::optional<Statistic> dispersion;
};

/// In the order of Quantity.
constexpr std::array<Statistics, quantity_count> statistics_of = {{
    {Statistic::beta_mean, Statistic::beta_dispersion},
    {Statistic::velocity_mean, Statistic::velocity_dispersion},
    {Statistic::distance, {}},
    {Statistic::proper_motion_dec, {}},
    {Statistic::proper_motion_ra, {}},
}};

/// The square of each point's residual, in its standard deviations.
std::vector<double> squared_pulls(const TrackFit& fit) {
    std::vector<double> squares;
    squares.reserve(fit.points().size());
    for (const TrackPoint& point : fit.points()) {
        const double residual = fit.residual(point);
        squares.push_back(residual == 0 ? 0 : residual * residual / fit.scatter(point));
    }
    return squares;
}

/// The value with half of the points' weight at or below it.
double weighted_median(std::span<const double> values, std::span<const TrackPoint> points) {
    std::vector<std::pair<double, double>> sorted;
    sorted.reserve(values.size());
    double total = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isnan(values[i])) sorted.emplace_back(values[i], points[i].weight);
        total += points[i].weight;
    }
    std::ranges::sort(sorted);
    double below = 0;
    for (const auto& [value, weight] : sorted) {
        below += weight;
        if (2 * below >= total) return value;
    }
    return 0;
}

/// Each pass judges all the points afresh, so a rejected one can return. Nothing if too few are left.
std::optional<TrackFit> clipped_fit(const std::vector<TrackPoint>& points, std::size_t degree) {
    if (effective_count(points) <= too_few_values) return std::nullopt;
    TrackFit fit(points, degree, cut_correction);
    int by_median = median_passes;
    for (int pass = 0; pass < most_passes; ++pass, --by_median) {
        const std::vector<double> squares = squared_pulls(fit);
        const double limit =
            by_median > 0 ? median_cut * median_cut * weighted_median(squares, points) : cut * cut;
        std::vector<TrackPoint> kept = points;
        for (std::size_t i = 0; i < kept.size(); ++i) {
            if (!(squares[i] <= limit)) kept[i].weight = 0;
        }
        const bool same =
            std::ranges::equal(kept, fit.points(), {}, &TrackPoint::weight, &TrackPoint::weight);
        if (same || effective_count(kept) <= too_few_values / 2) {
            if (by_median <= 0) break;
            by_median = 1;
        } else {
            fit = TrackFit(std::move(kept), degree, cut_correction);
        }
    }
    return effective_count(fit.points()) > too_few_values ? std::optional(std::move(fit)) : std::nullopt;
}

/// Stars that lie exactly on the track, or overflow, give no value.
Measurement usable(Measurement measurement) {
    const bool finite = std::isfinite(measurement.value) && std::isfinite(measurement.error);
    return finite && measurement.has_value() ? measurement : Measurement{};
}

}  // namespace

double effective_count(std::span<const TrackPoint> points) {
    double sum = 0;
    double squares = 0;
    for (const TrackPoint& point : points) {
        sum += point.weight;
        squares += point.weight * point.weight;
    }
    return squares > 0 ? sum * sum / squares : 0;
}

void measure_track(Histogram& histogram, std::size_t k, std::span<const std::vector<BinnedStar>> stars) {
    const auto degree = static_cast<std::size_t>(histogram.survey.value().track_degree);
    Bin& bin = histogram.bins[k];
    for (std::size_t quantity = 0; quantity < quantity_count; ++quantity) {
        std::vector<TrackPoint> points;
        const auto add_bin = [&](std::int64_t offset) {
            const std::int64_t other = static_cast<std::int64_t>(k) + offset * histogram.beta_bins;
            if (other < 0 || other >= std::ssize(stars)) return;
            for (const BinnedStar& star : stars[static_cast<std::size_t>(other)]) {
                if (!std::isfinite(star.values[quantity]) || star.weight == 0) continue;
                points.push_back(star.point(quantity));
                points.back().along += static_cast<double>(offset);
            }
        };
        add_bin(0);
        const std::size_t own = points.size();
        if (own == 0) continue;

        std::optional<TrackFit> fit = clipped_fit(points, degree);
        const auto [mean, dispersion] = statistics_of[quantity];
        if (fit && dispersion) bin[*dispersion] = usable(fit->dispersion());
        for (std::int64_t reach = 1; !fit && degree > 0 && reach <= widest_reach; ++reach) {
            add_bin(-reach);
            add_bin(reach);
            fit = clipped_fit(points, degree);
        }
        if (fit) bin[mean] = usable(fit->mean(own));
    }
}

}  // namespace starstream::nbody
