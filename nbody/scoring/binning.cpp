#include "nbody/scoring/binning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "common/error.hpp"
#include "nbody/scoring/clipping.hpp"
#include "nbody/scoring/grid.hpp"
#include "nbody/scoring/loops.hpp"
#include "nbody/scoring/sky.hpp"
#include "nbody/scoring/survey.hpp"
#include "nbody/scoring/track.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t bodies_per_task = 2048;

/// Clipping usually settles within ten passes, but it can also cycle for ever.
constexpr std::int64_t most_clipping_passes = 10'000;

bool wants_means(const Observation& observation) {
    return observation.use_velocity_mean || observation.use_beta_mean || observation.use_distance ||
           observation.use_proper_motion;
}

/// The light bodies in their order, and where each is on the sky.
struct Stars {
    std::vector<std::uint32_t> indices;
    std::vector<double> lambda;
    std::vector<double> beta;
    std::vector<std::int32_t> bins;  ///< -1 outside the grid
};

Stars locate_stars(std::span<const Body> bodies, const Sun& sun, const Rotation& frame,
                   const HistogramSettings& settings, ThreadPool& threads, Simd simd) {
    Stars stars;
    stars.indices.reserve(bodies.size());
    for (std::uint32_t b = 0; b < bodies.size(); ++b) {
        if (!bodies[b].dark()) stars.indices.push_back(b);
    }
    const std::size_t count = stars.indices.size();
    stars.lambda.resize(count);
    stars.beta.resize(count);
    stars.bins.resize(count);

    const Grid grid(settings);
    const auto locate = SS_SIMD_SELECT(simd, stream_positions);
    threads.for_ranges(count, bodies_per_task, [&](std::size_t begin, std::size_t end, int) {
        locate(sun, frame, {bodies.data(), &stars.indices[begin], end - begin}, &stars.lambda[begin],
               &stars.beta[begin]);
        for (std::size_t s = begin; s < end; ++s) stars.bins[s] = grid.bin(stars.lambda[s], stars.beta[s]);
    });
    return stars;
}

/// The stars on the grid, sorted by bin and then by index.
class Members {
public:
    Members(const Stars& stars, std::size_t bins) : starts_(bins + 1, 0) {
        for (const std::int32_t bin : stars.bins) {
            if (bin >= 0) ++starts_[static_cast<std::size_t>(bin) + 1];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        indices_.resize(total());
        beta_.resize(total());
        std::vector<std::uint32_t> next = starts_;
        for (std::size_t s = 0; s < stars.bins.size(); ++s) {
            if (stars.bins[s] < 0) continue;
            const std::uint32_t place = next[static_cast<std::size_t>(stars.bins[s])]++;
            indices_[place] = stars.indices[s];
            beta_[place] = stars.beta[s];
        }
    }

    [[nodiscard]] std::size_t total() const { return starts_.back(); }
    [[nodiscard]] std::size_t count(std::size_t bin) const { return starts_[bin + 1] - starts_[bin]; }
    [[nodiscard]] const std::uint32_t* indices(std::size_t bin) const {
        return indices_.data() + starts_[bin];
    }
    [[nodiscard]] const double* beta(std::size_t bin) const { return beta_.data() + starts_[bin]; }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> indices_;
    std::vector<double> beta_;
};

/// The binomial error of a bin's count. An empty bin has that of one star.
double binomial_error(double count, double simulated) {
    const double at_least_one = std::max(count, 1.0);
    return std::sqrt(at_least_one * (1 - at_least_one / simulated));
}

/// Summed as differences from the first mass, so that stars of one mass give exactly that.
double mean_mass(std::span<const Body> bodies, const Stars& stars) {
    if (stars.indices.empty()) return 0;
    const double first = bodies[stars.indices.front()].mass;
    double differences = 0;
    for (const std::uint32_t b : stars.indices) differences += bodies[b].mass - first;
    return first + differences / static_cast<double>(stars.indices.size());
}

void measure_bin(Bin& bin, BodySelection stars, const double* beta, const Sun& sun,
                 const Observation& observation, Simd simd) {
    std::vector<double> space(4 * stars.count);
    const auto column = [&](std::size_t c) { return space.data() + c * stars.count; };
    const MotionColumns motions = {column(0), column(1), column(2), column(3)};
    SS_SIMD_SELECT(simd, sky_motions)(sun, stars, motions);

    const auto clipped = [&](const double* values, Clipping clipping) {
        return clip({values, stars.count}, clipping, observation.clipping_passes, simd);
    };
    const ClippedStatistics of_beta = clipped(beta, observation.beta_clipping);
    const ClippedStatistics of_velocity =
        clipped(motions.line_of_sight_velocity, observation.velocity_clipping);
    bin[Statistic::beta_dispersion] = of_beta.dispersion;
    bin[Statistic::velocity_dispersion] = of_velocity.dispersion;
    if (!wants_means(observation)) return;
    bin[Statistic::velocity_mean] = of_velocity.mean;
    bin[Statistic::beta_mean] = of_beta.mean;
    bin[Statistic::distance] = clipped(motions.distance, observation.distance_clipping).mean;
    bin[Statistic::proper_motion_dec] =
        clipped(motions.proper_motion_dec, observation.proper_motion_clipping).mean;
    bin[Statistic::proper_motion_ra] =
        clipped(motions.proper_motion_ra, observation.proper_motion_clipping).mean;
}

/// The stars of each bin as a catalogue without errors would list them.
std::vector<std::vector<BinnedStar>> as_catalogue(std::span<const Body> bodies, const Stars& stars,
                                                  const Sun& sun, const Grid& grid, std::size_t bins) {
    std::vector<std::vector<BinnedStar>> binned(bins);
    for (std::size_t s = 0; s < stars.bins.size(); ++s) {
        if (stars.bins[s] < 0) continue;
        const Body& body = bodies[stars.indices[s]];
        const SkyMotion motion = sky_motion(sun, body.position, body.velocity);
        binned[static_cast<std::size_t>(stars.bins[s])].push_back(
            {.along = grid.along(stars.lambda[s]),
             .values = {stars.beta[s], motion.line_of_sight_velocity, motion.distance,
                        motion.proper_motion_dec, motion.proper_motion_ra}});
    }
    return binned;
}

std::vector<Vec3> momenta_in_ranges(std::span<const Body> bodies, const Stars& stars,
                                    const HistogramSettings& settings, std::span<const LambdaRange> ranges) {
    const Grid grid(settings);
    const auto in_range = [&](double lambda) {
        return std::ranges::any_of(ranges, [=](LambdaRange r) { return r.low <= lambda && lambda < r.high; });
    };
    const auto counts = [&](std::size_t s) {
        const bool binned = stars.bins[s] >= 0;
        if (ranges.empty()) return binned;
        if (binned) return in_range(grid.on_grid(stars.lambda[s]));
        // A range may reach beyond the grid.
        return grid.beta.bin(stars.beta[s]) >= 0 && in_range(wrapped(stars.lambda[s], in_range));
    };
    std::vector<Vec3> momenta;
    momenta.reserve(stars.indices.size());
    for (std::size_t s = 0; s < stars.indices.size(); ++s) {
        const Body& body = bodies[stars.indices[s]];
        if (counts(s)) momenta.push_back(cross(body.position, body.velocity));
    }
    return momenta;
}

}  // namespace

Histogram empty_histogram(const Observation& observation, const HistogramSettings& settings) {
    const Grid grid(settings);
    if (!is_finite({settings.phi, settings.theta, settings.psi}))
        throw InputError("the histogram's phi, theta and psi must be finite");
    if (observation.clipping_passes > most_clipping_passes)
        throw InputError(fmt::format("IterMax is over the limit of {}", most_clipping_passes));
    if (const std::int64_t degree = settings.track_degree.value_or(0);
        degree < 0 || degree > max_track_degree)
        throw InputError(fmt::format("a track's degree must be from 0 to {}", max_track_degree));
    static_cast<void>(sun_of(observation));
    Histogram histogram;
    histogram.name = "the workunit's histogram";
    histogram.lambda_bins = settings.lambda_bins;
    histogram.beta_bins = settings.beta_bins;
    histogram.survey = survey_of(observation, settings);
    histogram.columns = wants_means(observation) || histogram.survey ? 19 : 9;
    histogram.ranges = pair_ranges(settings.emd_ranges);
    for (std::int64_t i = 0; i < settings.lambda_bins; ++i) {
        for (std::int64_t j = 0; j < settings.beta_bins; ++j) {
            Bin& bin = histogram.bins.emplace_back();
            bin.lambda = grid.lambda.centre(i);
            bin.beta = grid.beta.centre(j);
            bin.fraction = bin[Statistic::beta_dispersion] = bin[Statistic::velocity_dispersion] = {0, 0};
        }
    }
    return histogram;
}

Histogram make_histogram(std::span<const Body> bodies, const Observation& observation,
                         const HistogramSettings& settings, ThreadPool& threads, Simd simd,
                         std::span<const LambdaRange> data_ranges) {
    Histogram histogram = empty_histogram(observation, settings);
    const Sun sun = sun_of(observation);
    const Stars stars =
        locate_stars(bodies, sun, stream_frame(observation, settings), settings, threads, simd);
    const Members members(stars, histogram.bins.size());
    histogram.count = static_cast<std::int64_t>(members.total());
    histogram.simulated = std::ssize(stars.indices);
    histogram.particle_mass = mean_mass(bodies, stars);

    const auto share = [&](double objects) { return objects / static_cast<double>(histogram.count); };
    const auto count = [&](std::size_t k) { return static_cast<double>(members.count(k)); };
    std::vector<std::vector<BinnedStar>> catalogue;
    if (histogram.survey) catalogue = as_catalogue(bodies, stars, sun, Grid(settings), histogram.bins.size());
    threads.for_each(histogram.count > 0 ? histogram.bins.size() : 0, [&](std::size_t k, int) {
        const double error = binomial_error(count(k), static_cast<double>(histogram.simulated));
        histogram.bins[k].fraction = {share(count(k)), share(error)};
        if (histogram.survey) {
            measure_track(histogram, k, catalogue);
        } else {
            measure_bin(histogram.bins[k], {bodies.data(), members.indices(k), members.count(k)},
                        members.beta(k), sun, observation, simd);
        }
    });

    if (observation.use_momentum) {
        const std::span<const LambdaRange> ranges = histogram.ranges.empty() ? data_ranges : histogram.ranges;
        if (const auto momentum = clip_vectors(momenta_in_ranges(bodies, stars, settings, ranges),
                                               observation.momentum_clipping, observation.clipping_passes)) {
            histogram.momentum = momentum->mean;
            histogram.momentum_error = momentum->deviation;
        }
    }
    return histogram;
}

}  // namespace starstream::nbody
