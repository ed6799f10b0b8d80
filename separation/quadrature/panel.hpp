// The binary tree over one axis of a grid. It grows on demand and is kept, and a panel's rules do not
// depend on when it was made.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "separation/quadrature/gauss_rule.hpp"
#include "separation/sums/area_grid.hpp"

namespace starstream::separation {

/// A run of atoms of one sign, with two Gauss rules of their measure. The measure must outlive it.
template <typename Node>
class Panel {
public:
    struct Orders {
        std::size_t high;
        std::size_t low;
    };

    Panel(const Measure<Node>& measure, std::size_t begin, std::size_t end, Orders orders);

    /// So few atoms that both rules are the atoms themselves. Such a panel never splits.
    [[nodiscard]] bool direct() const { return 2 * (end_ - begin_) <= 3 * orders_.high; }

    [[nodiscard]] std::span<const Node> atoms() const {
        return std::span(measure_->nodes).subspan(begin_, end_ - begin_);
    }
    [[nodiscard]] std::size_t first_atom() const { return begin_; }
    [[nodiscard]] std::span<const Node> high_rule() const { return direct() ? atoms() : high_; }
    [[nodiscard]] std::span<const Node> low_rule() const { return direct() ? atoms() : low_; }

    /// Half the range of its positions, and the node in the middle of it.
    [[nodiscard]] double half_width() const { return half_width_; }
    [[nodiscard]] const Node& centre() const { return centre_; }
    /// The magnitude of its total weight.
    [[nodiscard]] double mass() const { return mass_; }

    /// Its parts on either side of the centre. Only one thread at a time may ask.
    [[nodiscard]] std::array<Panel*, 2> halves();

private:
    [[nodiscard]] std::vector<WeightedPoint> equivalent_atoms();

    const Measure<Node>* measure_;
    std::size_t begin_;
    std::size_t end_;
    Orders orders_;
    double half_width_;
    Node centre_;
    double mass_ = 0;
    std::vector<WeightedPoint> high_points_;
    std::vector<Node> high_;
    std::vector<Node> low_;
    std::array<std::unique_ptr<Panel>, 2> halves_;
};

/// The top of an axis's tree: one panel for each sign that its weights have.
template <typename Node>
using Roots = std::vector<Panel<Node>>;

/// The trees of one area. The grid must outlive them.
struct Trees {
    SepFrame frame;
    std::shared_ptr<Roots<SepShell>> shells;  ///< shared as the grids share their shells
    Roots<SepAngle> mu;
    Roots<SepAngle> nu;
};

[[nodiscard]] std::vector<Trees> make_trees(const std::vector<Grid>& grids);

}  // namespace starstream::separation
