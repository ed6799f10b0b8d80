// The basis of the network simplex method, for a balanced transportation problem.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace starstream::nbody {

/// A spanning tree that carries a feasible flow. The sources are the first nodes, and the sinks follow.
/// An arc of the tree that has no flow always points away from the root, which rules out cycling.
class BasisTree {
public:
    using Node = std::uint32_t;
    using Cost = std::function<std::int64_t(Node source, Node sink)>;

    /// Starts from the north-west corner rule. The `weights` are positive, and both sides' sums are equal.
    BasisTree(std::span<const std::int64_t> weights, Node sources, Cost cost);

    /// An arc's reduced cost is its cost, plus its source's potential, less its sink's. In the tree it is 0.
    [[nodiscard]] const std::vector<std::int64_t>& potentials() const { return potential_; }

    /// Brings in an arc whose reduced cost is negative.
    void pivot(Node source, Node sink, std::int64_t reduced_cost);

    [[nodiscard]] double total_cost() const;

private:
    [[nodiscard]] bool is_source(Node node) const { return node < sources_; }
    [[nodiscard]] std::int64_t cost_to_parent(Node node) const;
    void reroot(Node old_top, Node new_top, Node parent, std::int64_t flow);
    void move_subtree(std::uint32_t from, Node parent);

    Node sources_;
    Cost cost_;
    std::vector<Node> parent_;
    std::vector<std::int64_t> flow_;  ///< on the arc to the parent
    std::vector<std::int64_t> potential_;

    // In preorder a subtree is one stretch of an array, so a pivot follows few pointers.
    std::vector<Node> preorder_;
    std::vector<std::uint32_t> place_;  ///< in preorder_
    std::vector<std::uint32_t> size_;   ///< of the subtree
    std::vector<Node> moved_;           ///< the subtree that a pivot cuts off, in its new preorder
};

}  // namespace starstream::nbody
