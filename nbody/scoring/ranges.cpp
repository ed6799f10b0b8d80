#include "nbody/scoring/ranges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

namespace starstream::nbody {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

BinRange used_bins_in(const Histogram& data, LambdaRange limits) {
    BinRange range = {{}, {infinity, -infinity}};
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        const Bin& bin = data.bins[k];
        if (!bin.used || bin.lambda < limits.low || bin.lambda > limits.high) continue;
        range.bins.push_back(k);
        range.centres = {std::min(range.centres.low, bin.lambda), std::max(range.centres.high, bin.lambda)};
    }
    return range;
}

}  // namespace

std::vector<BinRange> ranges_of(const Histogram& data) {
    std::vector<BinRange> ranges;
    std::size_t bins = 0;
    for (const LambdaRange limits :
         data.ranges.empty() ? std::vector{LambdaRange{-infinity, infinity}} : data.ranges) {
        const BinRange& range = ranges.emplace_back(used_bins_in(data, limits));
        if (whole_objects(data, range) == 0)
            data.refuse(data.ranges.empty() ? "the used rows hold no object"
                                            : fmt::format("the EMDRange from {:g} to {:g} holds no object",
                                                          limits.low, limits.high));
        bins += range.bins.size();
        if (bins > max_ranged_bins)
            data.refuse(fmt::format("the ranges of EMDRange together are over the limit of {} bins",
                                    max_ranged_bins));
    }
    return ranges;
}

double whole_objects(const Histogram& histogram, const BinRange& range) {
    double total = 0;
    for (const std::size_t k : range.bins) total += std::round(histogram.objects(k));
    return total;
}

std::vector<WeightedPoint> weighted_centres(const Histogram& histogram, const BinRange& range, double total) {
    std::vector<WeightedPoint> points;
    points.reserve(range.bins.size());
    for (const std::size_t k : range.bins)
        points.push_back({histogram.bins[k].lambda, histogram.bins[k].beta, histogram.objects(k) / total});
    return points;
}

void check_transport_size(const Histogram& data, const Histogram& model, std::span<const BinRange> ranges) {
    std::size_t pairs = 0;
    for (const BinRange& range : ranges) {
        if (!are_parallel_lines(weighted_centres(data, range, 1), weighted_centres(model, range, 1)))
            pairs += range.bins.size() * range.bins.size();
    }
    if (pairs <= max_plane_bins * max_plane_bins) return;
    data.refuse(fmt::format(
        "the shape term would compare {}{:.0f} bins that are not in one row, which is over the limit of {}; "
        "use fewer bins, narrower ranges in EMDRange, or betaBins = 1 with one beta in every row",
        ranges.size() > 1 ? "the equivalent of " : "", std::ceil(std::sqrt(static_cast<double>(pairs))),
        max_plane_bins));
}

}  // namespace starstream::nbody
