#include "nbody/scoring/earth_mover.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "nbody/scoring/transport.hpp"

namespace starstream::nbody {
namespace {

using Points = std::span<const WeightedPoint>;

double total_weight(Points points) {
    double total = 0;
    for (const WeightedPoint& point : points) total += point.weight;
    return total;
}

bool share(Points points, double WeightedPoint::*coordinate) {
    return std::ranges::all_of(points,
                               [&](const auto& point) { return point.*coordinate == points[0].*coordinate; });
}

/// The length along one coordinate of the box around both sets.
double extent(Points from, Points to, double WeightedPoint::*coordinate) {
    const auto [from_low, from_high] = std::ranges::minmax(from, {}, coordinate);
    const auto [to_low, to_high] = std::ranges::minmax(to, {}, coordinate);
    return std::max(from_high.*coordinate, to_high.*coordinate) -
           std::min(from_low.*coordinate, to_low.*coordinate);
}

std::vector<Site> sorted_sites(Points points, FixedPoint units, bool transposed) {
    std::vector<Site> sites;
    for (const auto [x, y, weight] : points) {
        const std::int64_t whole = units(weight);
        if (whole > 0) sites.push_back(transposed ? Site{y, x, whole} : Site{x, y, whole});
    }
    std::ranges::sort(sites, {}, [](const Site& site) { return std::tuple(site.x, site.y, site.weight); });
    return sites;
}

}  // namespace

bool are_parallel_lines(Points from, Points to) {
    return (share(from, &WeightedPoint::y) && share(to, &WeightedPoint::y)) ||
           (share(from, &WeightedPoint::x) && share(to, &WeightedPoint::x));
}

double earth_movers_distance(Points from, Points to) {
    constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
    const double from_weight = total_weight(from);
    const double to_weight = total_weight(to);
    if (from_weight == 0 || to_weight == 0 || !std::isfinite(from_weight + to_weight)) return undefined;
    const double width = extent(from, to, &WeightedPoint::x);
    const double height = extent(from, to, &WeightedPoint::y);
    const double diagonal = distance({}, {width, height, 0});
    if (!std::isfinite(diagonal)) return undefined;

    // Lines must run along x. In the plane, the solver's first flow is better if the long side does.
    const bool lines = are_parallel_lines(from, to);
    const bool transposed =
        lines ? !(share(from, &WeightedPoint::y) && share(to, &WeightedPoint::y)) : height > width;
    const double heavier = std::max(from_weight, to_weight);
    const FixedPoint units(heavier, 60);
    Transport problem = {sorted_sites(from, units, transposed), sorted_sites(to, units, transposed)};
    for (const Site& sink : problem.sinks) problem.excess += sink.weight;
    for (const Site& source : problem.sources) problem.excess -= source.weight;
    if (problem.excess < 0) {
        std::swap(problem.sources, problem.sinks);
        problem.excess = -problem.excess;
    }
    if (problem.sources.empty()) return 0;
    return units.value(lines ? least_work_along_rows(problem) : least_work_in_plane(problem, diagonal)) /
           heavier;
}

}  // namespace starstream::nbody
