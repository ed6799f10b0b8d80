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

[[nodiscard]] inline Positions positions_in(const std::vector<double>& columns) {
    const std::size_t count = columns.size() / 3;
    return {columns.data(), columns.data() + count, columns.data() + 2 * count};
}

/// The tree code on the CPU, for more than SS_GROUP_SIZE bodies.
class CpuTree {
public:
    CpuTree(const cl_util::Engine& engine, const GravitySettings& settings, std::span<const Body> bodies);

    void build(Positions positions, ss_u32 magnitude_sum);

    /// Writes each body's self-gravity, in kpc/Gyr^2.
    Interactions accelerate(Vec3* accelerations);

    [[nodiscard]] const TreeView& view() const { return view_; }
    [[nodiscard]] const SsFrame& frame() const { return frame_; }

private:
    void sort_points(Positions positions);
    void sum_spans();
    void link_cells();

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
    std::vector<SsGroup> groups_;
    std::array<ss_u32, SS_MAX_CLASSES> class_roots_{};
    SsFrame frame_{};
    TreeView view_{};
};

}  // namespace starstream::nbody
