#include "nbody/gravity/self_potential.hpp"

#include <array>
#include <cmath>

#include "nbody/gravity/cpu/tree.hpp"

namespace starstream::nbody {
namespace {

/// A cell acts as a whole up to this (b / s)^2, for its extent b and its distance s from a group's box.
constexpr float widest_angle2 = 0.25F;

double inverse_distance(Vec3 d, double eps2) { return 1 / std::sqrt(ss_dot(d, d) + eps2); }

Vec3 position_of(const SsPoint& point) {
    return Vec3{point.high[0], point.high[1], point.high[2]} + Vec3{point.low[0], point.low[1], point.low[2]};
}

/// -M / s - (u.N u - tr N / 3) / (2 s^3), of which ss_add_multipole is the gradient.
double cell_potential(const SsCell& cell, Vec3 d, double eps2) {
    const double inv = inverse_distance(d, eps2);
    const Vec3 u = d * inv;
    const float* n = cell.moment;
    const double along = n[0] * u.x * u.x + n[1] * u.y * u.y + n[2] * u.z * u.z +
                         2 * (n[3] * u.x * u.y + n[4] * u.x * u.z + n[5] * u.y * u.z);
    return -inv * (cell.point.mass + (along / 2 - cell.point.spread / 3.0) * inv * inv);
}

/// The potential at one group's bodies, in the tree's units.
class GroupPotential {
public:
    GroupPotential(const TreeView& tree, const SsGroup& group)
        : tree_(tree), group_(group), targets_(ss_targets(&group, tree.cells, 0)) {
        for (ss_u32 i = 0; i < group.count; ++i) positions_[i] = position_of(tree.points[group.first + i]);
    }

    void add_subtree(ss_u32 root, float eps2) {
        targets_.eps2 = eps2;
        for (std::vector<ss_u32> stack = {root}; !stack.empty();) {
            const SsCell& cell = tree_.cells[stack.back()];
            stack.pop_back();
            const ss_u32 first = ss_link_index(cell.link);
            const ss_u32 bodies = ss_link_count(cell.link);
            if (is_far(cell)) {
                const Vec3 centre = position_of(cell.point);
                for (ss_u32 i = 0; i < group_.count; ++i)
                    sums_[i] += cell_potential(cell, centre - positions_[i], eps2);
            } else if (bodies == 0) {
                stack.insert(stack.end(), {first, first + 1});
            } else {
                for (ss_u32 source = first; source < first + bodies; ++source) add_body(source);
            }
        }
    }

    [[nodiscard]] double operator[](ss_u32 i) const { return sums_[i]; }

private:
    /// The softening is left out, and so no cell that holds a target is far.
    [[nodiscard]] bool is_far(const SsCell& cell) const {
        return cell.extent2 < widest_angle2 * ss_box_distance2(cell.point.high, &targets_, 0.0F);
    }

    void add_body(ss_u32 source) {
        const SsPoint& point = tree_.points[source];
        const Vec3 at = position_of(point);
        for (ss_u32 i = 0; i < group_.count; ++i) {
            if (group_.first + i != source)
                sums_[i] -= point.mass * inverse_distance(at - positions_[i], targets_.eps2);
        }
    }

    const TreeView& tree_;
    const SsGroup& group_;
    SsTargets targets_;
    std::array<Vec3, SS_GROUP_SIZE> positions_{};
    std::array<double, SS_GROUP_SIZE> sums_{};
};

std::vector<double> sum_directly(const SofteningClasses& classes, std::span<const Body> bodies) {
    std::vector<double> potentials(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const double* eps2 = &classes.eps2[std::size_t{classes.of_body[i]} * classes.count];
        for (std::size_t j = 0; j < bodies.size(); ++j) {
            const Vec3 d = bodies[j].position - bodies[i].position;
            if (j != i) potentials[i] -= bodies[j].mass * inverse_distance(d, eps2[classes.of_body[j]]);
        }
    }
    return potentials;
}

}  // namespace

std::vector<double> self_potential(const cl_util::Engine& engine, const Softening& softening,
                                   std::span<const Body> bodies) {
    if (bodies.empty()) return {};
    const GravitySettings settings =
        gravity_settings({.timestep = 1, .softening = softening, .theta = 1}, bodies);
    const SofteningClasses& classes = settings.classes;
    if (settings.direct) return sum_directly(classes, bodies);

    const std::vector<SsPhase> phases = phases_of(bodies);
    CpuTree tree(engine, settings, bodies);
    tree.build(phases.data(), magnitude_sum(settings, phases));
    const TreeView& view = tree.view();
    const double per_kpc = tree.frame().per_kpc;

    std::vector<double> potentials(bodies.size());
    engine.threads->for_ranges(tree.groups().size(), 8, [&](std::size_t begin, std::size_t end, int) {
        for (const SsGroup& group : tree.groups().subspan(begin, end - begin)) {
            GroupPotential sums(view, group);
            const double* eps2 = &classes.eps2[std::size_t{group.softening_class} * classes.count];
            if (classes.count == 1) {
                for (const ss_u32 side : {0U, 1U})
                    sums.add_subtree(view.root_child + side, ss_tree_eps2(eps2[0], per_kpc));
            } else {
                for (int source = 0; source < classes.count; ++source)
                    sums.add_subtree(view.class_roots[source], ss_tree_eps2(eps2[source], per_kpc));
            }
            for (ss_u32 i = 0; i < group.count; ++i)
                potentials[view.order[group.first + i]] = sums[i] * (settings.mass_unit * per_kpc);
        }
    });
    return potentials;
}

}  // namespace starstream::nbody
