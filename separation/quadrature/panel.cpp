#include "separation/quadrature/panel.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "common/maths.hpp"
#include "separation/model/coordinates.hpp"

namespace starstream::separation {
namespace {

/// A larger panel takes its rules from those of its halves, which have the same moments as their atoms.
/// So the top of the tree reads each atom once, not once for each level.
constexpr std::size_t most_atoms_read = 1024;

template <typename Node>
Node node_at(WeightedPoint point) {
    if constexpr (std::is_same_v<Node, SepShell>) {
        return {maths::exp(point.position), point.weight};
    } else {
        return make_angle(point.position, point.weight);
    }
}

template <typename Node>
std::vector<Node> nodes_at(const std::vector<WeightedPoint>& points) {
    std::vector<Node> nodes(points.size());
    std::ranges::transform(points, nodes.begin(), node_at<Node>);
    return nodes;
}

template <typename Node>
Roots<Node> roots_of(const Measure<Node>& measure, typename Panel<Node>::Orders orders) {
    const std::size_t size = measure.nodes.size();
    const auto negative = static_cast<std::size_t>(
        std::ranges::count_if(measure.nodes, [](const Node& node) { return node.weight < 0; }));
    Roots<Node> roots;
    if (negative < size) roots.emplace_back(measure, 0, size - negative, orders);
    if (negative > 0) roots.emplace_back(measure, size - negative, size, orders);
    return roots;
}

}  // namespace

template <typename Node>
Panel<Node>::Panel(const Measure<Node>& measure, std::size_t begin, std::size_t end, Orders orders)
    : measure_(&measure),
      begin_(begin),
      end_(end),
      orders_(orders),
      half_width_((measure.positions[end - 1] - measure.positions[begin]) / 2),
      centre_(node_at<Node>({measure.positions[begin] + half_width_, 0})) {
    std::vector<WeightedPoint> points = equivalent_atoms();
    for (const WeightedPoint& point : points) mass_ += std::abs(point.weight);
    if (direct()) {
        high_points_ = std::move(points);
        return;
    }
    const JacobiMatrix matrix(points, orders.high);
    high_points_ = matrix.rule(orders.high);
    high_ = nodes_at<Node>(high_points_);
    low_ = nodes_at<Node>(matrix.rule(orders.low));
}

template <typename Node>
std::vector<WeightedPoint> Panel<Node>::equivalent_atoms() {
    std::vector<WeightedPoint> points;
    if (end_ - begin_ > most_atoms_read) {
        for (const Panel* half : halves()) {
            points.insert(points.end(), half->high_points_.begin(), half->high_points_.end());
        }
        return points;
    }
    points.reserve(end_ - begin_);
    for (std::size_t i = begin_; i < end_; ++i)
        points.push_back({measure_->positions[i], measure_->nodes[i].weight});
    return points;
}

template <typename Node>
std::array<Panel<Node>*, 2> Panel<Node>::halves() {
    if (!halves_[1]) {
        const std::span<const double> positions =
            std::span(measure_->positions).subspan(begin_, end_ - begin_);
        auto below = static_cast<std::size_t>(
            std::ranges::upper_bound(positions, positions.front() + half_width_) - positions.begin());
        if (below == positions.size()) below /= 2;  // the atoms all but coincide
        halves_[0] = std::make_unique<Panel>(*measure_, begin_, begin_ + below, orders_);
        halves_[1] = std::make_unique<Panel>(*measure_, begin_ + below, end_, orders_);
    }
    return {halves_[0].get(), halves_[1].get()};
}

template class Panel<SepShell>;
template class Panel<SepAngle>;

std::vector<Trees> make_trees(const std::vector<Grid>& grids) {
    std::vector<Trees> trees;
    for (const Grid& grid : grids) {
        const auto twin =
            static_cast<std::size_t>(std::ranges::find(grids, grid.shells, &Grid::shells) - grids.begin());
        auto shells = twin < trees.size()
                          ? trees[twin].shells
                          : std::make_shared<Roots<SepShell>>(roots_of(*grid.shells, {12, 9}));
        trees.push_back(
            {grid.frame, std::move(shells), roots_of(grid.mu, {12, 9}), roots_of(grid.nu, {8, 6})});
    }
    return trees;
}

}  // namespace starstream::separation
