#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "cl_util/engine.hpp"
#include "common/vec3.hpp"
#include "nbody/gravity/cpu/kernels.hpp"
#include "nbody/gravity/cpu/key_sort.hpp"
#include "nbody/gravity/tree.hpp"

namespace starstream::nbody {

[[nodiscard]] inline SofteningView view_of(const SofteningClasses& classes) {
    return {classes.count, classes.bits, classes.eps2.data(), classes.of_body.data()};
}

/// The tree code on the CPU.
class CpuTree final : public GravityTree {
public:
    CpuTree(const cl_util::Engine& engine, const GravitySettings& settings, std::span<const Body> bodies);

    void build(const SsPhase* bodies, ss_u32 magnitude_sum) override;
    [[nodiscard]] SsSurvey survey(const SsPhase* bodies) override;
    Interactions walk(double travel, SsVec3* accelerations) override;
    void sum_neighbours() override;

    [[nodiscard]] SsPoint* points() override { return points_.data(); }
    [[nodiscard]] const ss_u32* order() const override { return view_.order; }
    [[nodiscard]] const float* near_pulls() const override { return near_.data(); }
    [[nodiscard]] const SsFrame& frame() const override { return frame_; }

    /// In key order.
    [[nodiscard]] std::span<const SsGroup> groups() const { return groups_; }
    [[nodiscard]] const TreeView& view() const { return view_; }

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
    std::vector<float> near_;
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
