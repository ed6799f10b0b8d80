#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "cl_util/engine.hpp"
#include "common/vec3.hpp"
#include "nbody/gravity/cpu/kernels.hpp"
#include "nbody/gravity/cpu/key_sort.hpp"
#include "nbody/gravity/settings.hpp"

namespace starstream::nbody {

[[nodiscard]] inline SofteningView view_of(const SofteningClasses& classes) {
    return {classes.count, classes.bits, classes.eps2.data(), classes.of_body.data()};
}

/// The tree code on the CPU, for more than SS_GROUP_SIZE bodies.
class CpuTree {
public:
    CpuTree(const cl_util::Engine& engine, const GravitySettings& settings, std::span<const Body> bodies);

    void build(const SsPhase* bodies, ss_u32 magnitude_sum);

    [[nodiscard]] SsSurvey survey(const SsPhase* bodies) const;

    /// Writes each body's self-gravity, in kpc/Gyr^2 and in key order, and lists the neighbours.
    Interactions walk(double travel, SsVec3* accelerations);

    /// The bodies in key order. Move them before sum_neighbours(), which needs nothing else of the tree.
    [[nodiscard]] SsPoint* points() { return points_.data(); }

    /// Writes the neighbours' pull as all x, then all y, then all z, in key order and in the tree's units.
    void sum_neighbours(float* near) const;

    /// In key order.
    [[nodiscard]] std::span<const SsGroup> groups() const { return groups_; }
    [[nodiscard]] const TreeView& view() const { return view_; }
    [[nodiscard]] const SsFrame& frame() const { return frame_; }

private:
    void sort_points(const SsPhase* bodies);
    void sum_spans();
    void link_cells();
    [[nodiscard]] std::size_t groups_per_task() const;

    /// Starts a cache line, so that a cell fills exactly one.
    struct alignas(64) CellPair {
        SsCell cell[2];
    };

    std::shared_ptr<ThreadPool> threads_;
    Simd simd_;
    GravitySettings settings_;
    std::vector<float> masses_;
    KeySort sort_;
    std::vector<SsPoint> points_;
    std::vector<std::byte> scratch_;  ///< the unsorted points during the sort, and then the spans
    std::vector<Splits> splits_;
    std::vector<CellPair> cells_;
    std::vector<SsGroup> boxes_;
    std::vector<SsGroup> groups_;
    std::vector<std::vector<ss_u32>> lists_;       ///< of neighbours, for each task of the walk
    std::vector<std::vector<ss_u32>> list_space_;  ///< for each thread
    std::array<ss_u32, SS_MAX_CLASSES> class_roots_{};
    SsFrame frame_{};
    TreeView view_{};
};

}  // namespace starstream::nbody
