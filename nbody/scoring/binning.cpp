#include "nbody/scoring/binning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.hpp"
#include "nbody/scoring/clipping.hpp"
#include "nbody/scoring/sky.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t bodies_per_task = 4096;

/// Equal bins along one coordinate.
struct Axis {
    Axis(double first, double end, std::int64_t count)
        : start(first), bins(static_cast<double>(count)), width((end - first) / bins) {}

    /// -1 outside, and for NaN.
    [[nodiscard]] std::int32_t bin(double x) const {
        const double place = (x - start) / width;
        return place >= 0 && place < bins ? static_cast<std::int32_t>(place) : -1;
    }
    [[nodiscard]] double centre(std::int64_t i) const {
        return start + (static_cast<double>(i) + 0.5) * width;
    }

    double start;
    double bins;
    double width;
};

Axis lambda_axis(const HistogramSettings& s) { return {s.lambda_start, s.lambda_end, s.lambda_bins}; }
Axis beta_axis(const HistogramSettings& s) { return {s.beta_start, s.beta_end, s.beta_bins}; }

bool wants_means(const Context& context) {
    return context.use_velocity_mean || context.use_beta_mean || context.use_distance ||
           context.use_proper_motion;
}

void check_axis(std::string_view name, double start, double end, std::int64_t bins) {
    if (bins < 1 || bins > max_histogram_bins)
        throw InputError(
            fmt::format("{}Bins is {}, but must be from 1 to {}", name, bins, max_histogram_bins));
    if (!(start < end) || !std::isfinite(end - start))
        throw InputError(fmt::format("{0}Start and {0}End must be finite, and {0}End the greater", name));
}

/// The light bodies, sorted by bin and then by index.
struct Membership {
    std::vector<std::uint32_t> starts;   ///< for each bin, and one past the last, its place in `members`
    std::vector<std::uint32_t> members;  ///< indices of bodies
    std::unique_ptr<double[]> betas;     ///< by body, and set only for members
    std::int64_t light = 0;
    double last_light_mass = 0;

    [[nodiscard]] std::span<const std::uint32_t> of(std::size_t bin) const {
        return std::span(members).subspan(starts[bin], starts[bin + 1] - starts[bin]);
    }
};

Membership sort_into_bins(std::span<const Body> bodies, const Observer& observer,
                          const HistogramSettings& settings, ThreadPool& threads) {
    constexpr std::int32_t outside = -1;
    constexpr std::int32_t dark = -2;
    const StreamFrame frame(settings);
    const Axis lambda = lambda_axis(settings);
    const Axis beta = beta_axis(settings);
    const auto beta_bins = static_cast<std::int32_t>(settings.beta_bins);

    Membership result;
    result.betas = std::make_unique_for_overwrite<double[]>(bodies.size());
    std::vector<std::int32_t> places(bodies.size(), dark);
    threads.for_ranges(bodies.size(), bodies_per_task, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t b = begin; b < end; ++b) {
            if (bodies[b].dark) continue;
            const Vec3 offset = observer.offset(bodies[b].position);
            const SkyPosition sky = frame.coordinates(offset);
            const std::int32_t i = lambda.bin(sky.longitude);
            const std::int32_t j = beta.bin(sky.latitude);
            const bool has_direction = std::isnormal(dot(offset, offset));
            places[b] = has_direction && i >= 0 && j >= 0 ? i * beta_bins + j : outside;
            result.betas[b] = sky.latitude;
        }
    });

    result.starts.assign(static_cast<std::size_t>(settings.lambda_bins * settings.beta_bins) + 1, 0);
    std::size_t last_light = 0;
    for (std::size_t b = 0; b < places.size(); ++b) {
        if (places[b] == dark) continue;
        ++result.light;
        last_light = b;
        if (places[b] != outside) ++result.starts[static_cast<std::size_t>(places[b]) + 1];
    }
    if (result.light > 0) result.last_light_mass = bodies[last_light].mass;
    std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
    result.members.resize(result.starts.back());
    std::vector<std::uint32_t> next = result.starts;
    for (std::size_t b = 0; b < places.size(); ++b) {
        if (places[b] >= 0) result.members[next[places[b]]++] = static_cast<std::uint32_t>(b);
    }
    return result;
}

/// The error of a bin's count. MilkyWay@home's is sqrt(c/N) times the binomial one; scores depend on that.
double count_error(double count, double simulated) {
    const double weight = std::max(count, 1.0);
    const double share = weight / simulated;
    return std::sqrt(weight * share * (1 - share));
}

void measure_bin(Bin& bin, std::span<const std::uint32_t> members, std::span<const Body> bodies,
                 const double* betas, const Observer& observer, const Context& context) {
    const std::size_t size = members.size();
    const auto values = std::make_unique_for_overwrite<double[]>(5 * size);
    const auto column = [&](std::size_t c) { return std::span(values.get() + c * size, size); };
    const auto beta = column(0);
    const auto velocity = column(1);
    const auto distance = column(2);
    const auto dec = column(3);
    const auto ra = column(4);
    for (std::size_t m = 0; m < size; ++m) {
        const Body& body = bodies[members[m]];
        const SkyMotion motion = observer.motion(body.position, body.velocity);
        beta[m] = betas[members[m]];
        velocity[m] = motion.line_of_sight_velocity;
        distance[m] = motion.distance;
        dec[m] = motion.proper_motion_dec;
        ra[m] = motion.proper_motion_ra;
    }

    const std::int64_t passes = context.clipping_passes;
    const ClippedStatistics of_beta = clip(beta, context.beta_clipping, passes);
    const ClippedStatistics of_velocity = clip(velocity, context.velocity_clipping, passes);
    bin[Statistic::beta_dispersion] = of_beta.dispersion;
    bin[Statistic::velocity_dispersion] = of_velocity.dispersion;
    if (!wants_means(context)) return;
    bin[Statistic::velocity_mean] = of_velocity.mean;
    bin[Statistic::beta_mean] = of_beta.mean;
    bin[Statistic::distance] = clip(distance, context.distance_clipping, passes).mean;
    bin[Statistic::proper_motion_dec] = clip(dec, context.proper_motion_clipping, passes).mean;
    bin[Statistic::proper_motion_ra] = clip(ra, context.proper_motion_clipping, passes).mean;
}

std::optional<ClippedVector> mean_momentum(std::span<const Body> bodies, const Observer& observer,
                                           const Context& context, const HistogramSettings& settings,
                                           std::span<const LambdaRange> ranges) {
    const LambdaRange whole_grid = {settings.lambda_start, settings.lambda_end};
    if (ranges.empty()) ranges = {&whole_grid, 1};
    const StreamFrame frame(settings);
    std::vector<Vec3> momenta;
    for (const Body& body : bodies) {
        if (body.dark) continue;
        const SkyPosition sky = frame.coordinates(observer.offset(body.position));
        const auto holds = [&](LambdaRange r) { return r.low <= sky.longitude && sky.longitude < r.high; };
        if (settings.beta_start <= sky.latitude && sky.latitude < settings.beta_end &&
            std::ranges::any_of(ranges, holds))
            momenta.push_back(cross(body.position, body.velocity));
    }
    return clip_vectors(std::move(momenta), context.momentum_clipping, context.clipping_passes);
}

}  // namespace

void check_settings(const HistogramSettings& settings) {
    check_axis("lambda", settings.lambda_start, settings.lambda_end, settings.lambda_bins);
    check_axis("beta", settings.beta_start, settings.beta_end, settings.beta_bins);
    if (settings.lambda_bins * settings.beta_bins > max_histogram_bins)
        throw InputError(
            fmt::format("lambdaBins times betaBins is over the limit of {}", max_histogram_bins));
    if (!is_finite({settings.phi, settings.theta, settings.psi}))
        throw InputError("the histogram's phi, theta and psi must be finite");
    static_cast<void>(pair_ranges(settings.emd_ranges));
}

Histogram empty_histogram(const Context& context, const HistogramSettings& settings) {
    check_settings(settings);
    Histogram histogram;
    histogram.name = "the workunit's histogram";
    histogram.lambda_bins = settings.lambda_bins;
    histogram.beta_bins = settings.beta_bins;
    histogram.columns = wants_means(context) ? 19 : 9;
    histogram.ranges = pair_ranges(settings.emd_ranges);
    const Axis lambda = lambda_axis(settings);
    const Axis beta = beta_axis(settings);
    for (std::int64_t i = 0; i < settings.lambda_bins; ++i) {
        for (std::int64_t j = 0; j < settings.beta_bins; ++j) {
            Bin& bin = histogram.bins.emplace_back();
            bin.lambda = lambda.centre(i);
            bin.beta = beta.centre(j);
            bin.fraction = bin[Statistic::beta_dispersion] = bin[Statistic::velocity_dispersion] = {0, 0};
        }
    }
    return histogram;
}

Histogram make_histogram(std::span<const Body> bodies, const Context& context,
                         const HistogramSettings& settings, ThreadPool& threads,
                         std::span<const LambdaRange> data_ranges) {
    Histogram histogram = empty_histogram(context, settings);
    const Observer observer(context);
    const Membership membership = sort_into_bins(bodies, observer, settings, threads);
    histogram.count = static_cast<std::int64_t>(membership.members.size());
    histogram.simulated = membership.light;
    histogram.particle_mass = membership.last_light_mass;

    const auto share = [&](double objects) { return objects / static_cast<double>(histogram.count); };
    const auto count = [&](std::size_t k) { return static_cast<double>(membership.of(k).size()); };
    threads.for_each(histogram.count > 0 ? histogram.bins.size() : 0, [&](std::size_t k, int) {
        // As in MilkyWay@home, the error is that of the bin numbered like this one's lambda column.
        const double error = count_error(count(k / static_cast<std::size_t>(settings.beta_bins)),
                                         static_cast<double>(histogram.simulated));
        histogram.bins[k].fraction = {share(count(k)), share(error)};
        measure_bin(histogram.bins[k], membership.of(k), bodies, membership.betas.get(), observer, context);
    });

    if (context.use_momentum) {
        const std::span<const LambdaRange> ranges = histogram.ranges.empty() ? data_ranges : histogram.ranges;
        if (const auto momentum = mean_momentum(bodies, observer, context, settings, ranges)) {
            histogram.momentum = momentum->mean;
            histogram.momentum_error = momentum->error;
        }
    }
    return histogram;
}

}  // namespace starstream::nbody
