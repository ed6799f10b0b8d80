#include "nbody/scoring/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/grid.hpp"
#include "nbody/scoring/membership.hpp"
#include "nbody/scoring/sky.hpp"
#include "nbody/scoring/track.hpp"

namespace starstream::nbody {
namespace {

/// A bin has means and dispersions only if its stream stands this many standard errors above the field.
constexpr double least_significance = 3;

std::vector<std::vector<BinnedStar>> bin_stars(std::span<const CatalogueStar> stars,
                                               const Observation& observation,
                                               const HistogramSettings& settings) {
    const Sun sun = sun_of(observation);
    const Rotation frame = stream_frame(observation, settings);
    const Grid grid(settings);
    std::vector<std::vector<BinnedStar>> bins(
        static_cast<std::size_t>(settings.lambda_bins * settings.beta_bins));
    for (const CatalogueStar& star : stars) {
        const Vec3 outward = sky_basis(sun, star.equatorial).outward;
        const auto [lambda, beta] = stream_position(Sun{}, frame, outward);
        const std::int32_t k = grid.bin(lambda, beta);
        if (k < 0 || star.weight == 0) continue;
        bins[static_cast<std::size_t>(k)].push_back(
            {.along = grid.along(lambda),
             .values = {beta, star.radial_velocity.value + solar_reflex(sun, outward), star.distance.value,
                        star.proper_motion_dec.value, star.proper_motion_ra.value},
             .errors = {0, star.radial_velocity.error, star.distance.error, star.proper_motion_dec.error,
                        star.proper_motion_ra.error},
             .weight = star.weight});
    }
    return bins;
}

/// The sum of the weights, with its Poisson error.
Measurement weight_of(std::span<const BinnedStar> stars) {
    double sum = 0;
    double squares = 0;
    for (const BinnedStar& star : stars) {
        sum += star.weight;
        squares += star.weight * star.weight;
    }
    return {sum, std::sqrt(squares)};
}

/// What is left of a bin's `count` without the field. The stars keep only their weight as members.
Measurement subtract_field(std::vector<BinnedStar>& stars, Measurement count, Measurement field,
                           const HistogramSettings& settings) {
    const Measurement stream = {std::max(count.value - field.value, 0.0),
                                std::sqrt(count.error * count.error + field.error * field.error)};
    if (field.value == 0) return stream;
    const double field_share = std::min(field.value / count.value, 1.0);
    const double field_noise = std::sqrt(field_share * count.error * count.error + field.error * field.error);
    if (stream.value > least_significance * field_noise) {
        weigh_by_membership(stars, field_share, Grid(settings).beta.bin_size(),
                            static_cast<std::size_t>(settings.track_degree.value()));
    } else {
        stars.clear();
    }
    return stream;
}

}  // namespace

Histogram make_histogram(const Catalogue& catalogue, const Observation& observation,
                         const HistogramSettings& settings) {
    Histogram histogram = empty_histogram(observation, settings);
    histogram.name = "the catalogue's histogram";
    if (!catalogue.background.empty() && catalogue.background.size() != histogram.bins.size())
        histogram.refuse("the background needs a value for each bin");
    std::vector<std::vector<BinnedStar>> stars = bin_stars(catalogue.stars, observation, settings);

    std::vector<Measurement> counts;
    counts.reserve(stars.size());
    double weight = 0;
    double squares = 0;
    for (const std::vector<BinnedStar>& bin : stars) {
        const Measurement& count = counts.emplace_back(weight_of(bin));
        weight += count.value;
        squares += count.error * count.error;
    }
    if (weight == 0) histogram.refuse("no star is on the grid; check the frame and the limits");

    const double typical = squares / weight;
    double total = 0;
    for (std::size_t k = 0; k < counts.size(); ++k) {
        // An empty bin has the error of one typical star.
        counts[k].error = std::max(counts[k].error, typical);
        if (!catalogue.background.empty())
            counts[k] = subtract_field(stars[k], counts[k], catalogue.background[k], settings);
        total += counts[k].value;
    }

    // A score rounds each bin's count, so an object is a star of the typical weight, whatever their scale.
    const double objects = total / typical;
    if (!(objects >= 0.5 && objects < 0x1p53))
        histogram.refuse(fmt::format("the weights, less any background, add up to {:g} stars", total));
    histogram.count = histogram.simulated = std::llround(objects);
    histogram.particle_mass = catalogue.star_mass * typical;
    const double all = static_cast<double>(histogram.count) * typical;
    for (std::size_t k = 0; k < counts.size(); ++k) {
        histogram.bins[k].fraction = {counts[k].value / all, counts[k].error / all};
        measure_track(histogram, k, stars);
    }
    return histogram;
}

}  // namespace starstream::nbody
