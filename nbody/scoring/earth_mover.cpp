#include "nbody/scoring/earth_mover.hpp"

#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "common/error.hpp"

namespace starstream::nbody {
namespace {

using Graph = lemon::StaticDigraph;
using Solver = lemon::NetworkSimplex<Graph, std::int64_t, std::int64_t>;

std::vector<WeightedPoint> with_weight(std::span<const WeightedPoint> points) {
    std::vector<WeightedPoint> kept(points.begin(), points.end());
    std::erase_if(kept, [](const WeightedPoint& point) { return point.weight == 0; });
    return kept;
}

double total_weight(std::span<const WeightedPoint> points) {
    double total = 0;
    for (const WeightedPoint& point : points) total += point.weight;
    return total;
}

/// Integers of up to `bits` bits for the numbers from 0 to `largest`.
class FixedPoint {
public:
    FixedPoint(double largest, int bits) : shift_(largest > 0 ? bits - 1 - std::ilogb(largest) : 0) {}

    [[nodiscard]] std::int64_t operator()(double x) const { return std::llround(std::ldexp(x, shift_)); }
    [[nodiscard]] int shift() const { return shift_; }

private:
    int shift_;
};

/// A LEMON map that reads a vector.
template <typename Item>
struct VectorMap {
    using Key = Item;
    using Value = std::int64_t;
    Value operator[](Key key) const { return values[static_cast<std::size_t>(Graph::index(key))]; }
    const std::vector<std::int64_t>& values;
};

/// The least total cost of a flow from the first `sources` nodes to the others. `supplies` sum to 0,
/// and `costs` has a row for each source.
double least_cost(int sources, const std::vector<std::int64_t>& supplies,
                  const std::vector<std::int64_t>& costs) {
    const auto nodes = static_cast<int>(supplies.size());
    Graph graph;
    {
        std::vector<std::pair<int, int>> arcs;
        arcs.reserve(costs.size());
        for (int source = 0; source < sources; ++source) {
            for (int sink = sources; sink < nodes; ++sink) arcs.emplace_back(source, sink);
        }
        graph.build(nodes, arcs.begin(), arcs.end());
    }
    Solver solver(graph);
    solver.supplyMap(VectorMap<Graph::Node>{supplies}).costMap(VectorMap<Graph::Arc>{costs});
    if (solver.run() != Solver::OPTIMAL) throw Error("the earth mover's distance has no solution");
    return static_cast<double>(solver.totalCost<__int128_t>());
}

}  // namespace

double earth_movers_distance(std::span<const WeightedPoint> from, std::span<const WeightedPoint> to) {
    constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
    const double heavier = std::max(total_weight(from), total_weight(to));
    const std::vector<WeightedPoint> sources = with_weight(from);
    const std::vector<WeightedPoint> sinks = with_weight(to);
    if (sources.empty() || sinks.empty() || !std::isfinite(total_weight(from) + total_weight(to)))
        return undefined;

    // One more source and one more sink, at no distance from anything, stand for the excess.
    const std::size_t width = sinks.size() + 1;
    std::vector<double> distances((sources.size() + 1) * width, 0.0);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        for (std::size_t j = 0; j < sinks.size(); ++j) {
            const double dx = sources[i].x - sinks[j].x;
            const double dy = sources[i].y - sinks[j].y;
            distances[i * width + j] = std::sqrt(dx * dx + dy * dy);
            if (!std::isfinite(distances[i * width + j])) return undefined;
        }
    }

    const FixedPoint weight(heavier, 60);
    std::vector<std::int64_t> supplies;
    for (const WeightedPoint& source : sources) supplies.push_back(weight(source.weight));
    supplies.push_back(0);
    for (const WeightedPoint& sink : sinks) supplies.push_back(-weight(sink.weight));
    supplies.push_back(0);
    const std::int64_t excess = std::accumulate(supplies.begin(), supplies.end(), std::int64_t{0});
    (excess < 0 ? supplies[sources.size()] : supplies.back()) = -excess;

    // The solver's potentials add a path's costs to 2^62, and must stay within 64 bits.
    const FixedPoint cost(*std::ranges::max_element(distances),
                          60 - static_cast<int>(std::bit_width(supplies.size())));
    std::vector<std::int64_t> costs(distances.size());
    std::ranges::transform(distances, costs.begin(), cost);

    const double work = least_cost(static_cast<int>(sources.size()) + 1, supplies, costs);
    return std::ldexp(work, -weight.shift() - cost.shift()) / heavier;
}

}  // namespace starstream::nbody
