#include "nbody/scoring/basis_tree.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace starstream::nbody {

BasisTree::BasisTree(std::span<const std::int64_t> weights, Node sources, Cost cost)
    : sources_(sources),
      cost_(std::move(cost)),
      parent_(weights.size()),
      flow_(weights.size()),
      potential_(weights.size()),
      preorder_{0},
      place_(weights.size()),
      size_(weights.size(), 1) {
    std::vector<std::int64_t> left(weights.begin(), weights.end());
    Node source = 0;
    Node sink = sources - 1;
    while (preorder_.size() < weights.size()) {
        // If both are used up the sink comes first, so that the arc with no flow points away from the root.
        const bool adds_sink = is_source(sink) || (left[sink] == 0 && sink + 1 < weights.size());
        const Node node = adds_sink ? ++sink : ++source;
        parent_[node] = adds_sink ? source : sink;
        flow_[node] = std::min(left[source], left[sink]);
        left[source] -= flow_[node];
        left[sink] -= flow_[node];
        potential_[node] = potential_[parent_[node]] + (adds_sink ? 1 : -1) * cost_to_parent(node);
        place_[node] = static_cast<std::uint32_t>(preorder_.size());
        preorder_.push_back(node);
    }
    for (std::size_t k = preorder_.size() - 1; k > 0; --k)
        size_[parent_[preorder_[k]]] += size_[preorder_[k]];
}

std::int64_t BasisTree::cost_to_parent(Node node) const {
    return is_source(node) ? cost_(node, parent_[node]) : cost_(parent_[node], node);
}

void BasisTree::pivot(Node source, Node sink, std::int64_t reduced_cost) {
    // The new flow runs from the apex down to the source, over the new arc, and up from the sink. Of
    // the arcs that it empties, the first in that order leaves.
    std::int64_t amount = std::numeric_limits<std::int64_t>::max();
    Node leaving = 0;
    Node apex = source;
    for (; place_[sink] - place_[apex] >= size_[apex]; apex = parent_[apex]) {
        if (is_source(apex) && flow_[apex] <= amount) amount = flow_[leaving = apex];
    }
    for (Node node = sink; node != apex; node = parent_[node]) {
        if (!is_source(node) && flow_[node] < amount) amount = flow_[leaving = node];
    }

    // The subtree under the leaving arc is cut off, and hung from the new arc by its `inner` end.
    const Node inner = is_source(leaving) ? source : sink;
    const Node outer = is_source(leaving) ? sink : source;
    const std::uint32_t count = size_[leaving];
    for (Node node = inner; node != apex; node = parent_[node]) {
        flow_[node] += is_source(node) == is_source(inner) ? -amount : amount;
        if (size_[node] > count) size_[node] -= count;
    }
    for (Node node = outer; node != apex; node = parent_[node]) {
        flow_[node] += is_source(node) == is_source(outer) ? -amount : amount;
        size_[node] += count;
    }
    reroot(leaving, inner, outer, amount);
    move_subtree(place_[leaving], outer);
    const std::int64_t change = is_source(inner) ? -reduced_cost : reduced_cost;
    for (const Node node : moved_) potential_[node] += change;
}

/// Reverses the path between the two tops, and lists the subtree in `moved_`.
void BasisTree::reroot(Node old_top, Node new_top, Node parent, std::int64_t flow) {
    const std::uint32_t count = size_[old_top];
    const Node* listed_begin = preorder_.data() + place_[new_top];
    const Node* listed_end = listed_begin;
    moved_.clear();
    for (Node node = new_top; parent != old_top;) {
        const Node* const begin = preorder_.data() + place_[node];
        const Node* const end = begin + size_[node];
        size_[node] = count - static_cast<std::uint32_t>(moved_.size());
        moved_.insert(moved_.end(), begin, listed_begin);
        moved_.insert(moved_.end(), listed_end, end);
        listed_begin = begin;
        listed_end = end;

        std::swap(flow, flow_[node]);
        const Node next = std::exchange(parent_[node], parent);
        parent = std::exchange(node, next);
    }
}

/// Takes the stretch that starts at `from` out of the preorder, and puts `moved_` just after `parent`.
void BasisTree::move_subtree(std::uint32_t from, Node parent) {
    const auto count = static_cast<std::uint32_t>(moved_.size());
    const std::uint32_t to = place_[parent] + 1;
    Node* const order = preorder_.data();
    if (to <= from) {
        std::copy_backward(order + to, order + from, order + from + count);
        std::ranges::copy(moved_, order + to);
    } else {
        std::ranges::copy(moved_, std::copy(order + from + count, order + to, order + from));
    }
    const std::uint32_t end = std::max(to, from + count);
    for (std::uint32_t k = std::min(to, from); k < end; ++k) place_[order[k]] = k;
}

double BasisTree::total_cost() const {
    __int128_t total = 0;
    for (Node node = 1; node < parent_.size(); ++node)
        total += __int128_t{flow_[node]} * cost_to_parent(node);
    return static_cast<double>(total);
}

}  // namespace starstream::nbody
