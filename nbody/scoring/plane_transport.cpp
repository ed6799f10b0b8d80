// The network simplex method on a dense table of integer costs. The optimum is unique, so the result does
// not depend on the order of the pivots. LEMON's general solver, which the tests compare with, needs five
// times the memory, and tens of times as long on a long grid.
#include <bit>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "nbody/scoring/basis_tree.hpp"
#include "nbody/scoring/transport.hpp"

namespace starstream::nbody {
namespace {

using Node = BasisTree::Node;

/// The nodes in an order with no two near ones in a row, since neighbours want much the same pivot.
std::vector<Node> scattered(Node count) {
    constexpr double golden_section = 0.618;
    auto step = static_cast<Node>(golden_section * count);
    while (std::gcd(step, count) != 1) ++step;
    std::vector<Node> order = {0};
    while (order.size() < count) order.push_back((order.back() + step) % count);
    return order;
}

/// The cost of each arc, in a row for each node, so that either end's arcs can be read in order.
class Costs {
public:
    /// A source beyond the problem's is at no distance from any sink.
    Costs(const Transport& problem, Node sources, FixedPoint units)
        : sources_(sources), sinks_(problem.sinks.size()), table_(2 * sources_ * sinks_) {
        for (std::size_t i = 0; i < problem.sources.size(); ++i) {
            for (std::size_t j = 0; j < sinks_; ++j)
                table_[i * sinks_ + j] = table_[(sinks_ + j) * sources_ + i] =
                    units(distance(problem.sources[i], problem.sinks[j]));
        }
    }

    /// From `node` to each node of the other side.
    [[nodiscard]] std::span<const std::int64_t> row(Node node) const {
        if (node < sources_) return {&table_[node * sinks_], sinks_};
        return {&table_[(sinks_ + node - sources_) * sources_], sources_};
    }

private:
    std::size_t sources_;
    std::size_t sinks_;
    std::vector<std::int64_t> table_;
};

/// The place of the least cost plus `Sign` times potential.
template <int Sign>
Node cheapest(std::span<const std::int64_t> costs, const std::int64_t* potentials) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    Node best = 0;
    for (Node k = 0; k < costs.size(); ++k) {
        const std::int64_t price = costs[k] + Sign * potentials[k];
        if (price < least) [[unlikely]] {
            least = price;
            best = k;
        }
    }
    return best;
}

}  // namespace

double least_work_in_plane(const Transport& problem, double farthest) {
    // One more source takes up the excess.
    std::vector<std::int64_t> weights;
    for (const Site& source : problem.sources) weights.push_back(source.weight);
    if (problem.excess > 0) weights.push_back(problem.excess);
    const auto sources = static_cast<Node>(weights.size());
    for (const Site& sink : problem.sinks) weights.push_back(sink.weight);
    const auto nodes = static_cast<Node>(weights.size());

    // A potential sums the costs along a path, and the difference of two must stay within 64 bits.
    const FixedPoint units(farthest, 61 - static_cast<int>(std::bit_width(nodes)));
    const Costs costs(problem, sources, units);
    const auto cost = [&](Node source, Node sink) { return costs.row(source)[sink - sources]; };
    BasisTree tree(weights, sources, cost);
    const std::vector<std::int64_t>& potentials = tree.potentials();

    // Each node in turn offers its best arc. Sinks must take turns too: a source that feeds most of them
    // would otherwise gain one in each round.
    const auto is_settled = [&](Node node) {
        const Node source = node < sources ? node : cheapest<1>(costs.row(node), potentials.data());
        const Node sink =
            node < sources ? sources + cheapest<-1>(costs.row(node), &potentials[sources]) : node;
        const std::int64_t reduced_cost = cost(source, sink) + potentials[source] - potentials[sink];
        if (reduced_cost < 0) tree.pivot(source, sink, reduced_cost);
        return reduced_cost >= 0;
    };
    const std::vector<Node> order = scattered(nodes);
    for (bool improved = true; improved;) {
        improved = false;
        // Near the end few nodes have an arc to offer, so those that had one are asked again first.
        for (std::vector<Node> asked = order; !asked.empty(); improved |= !asked.empty()) {
            std::vector<Node> again;
            for (const Node node : asked) {
                if (!is_settled(node)) again.push_back(node);
            }
            asked = std::move(again);
        }
    }
    return units.value(tree.total_cost());
}

}  // namespace starstream::nbody
