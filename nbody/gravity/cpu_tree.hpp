#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cl_util/engine.hpp"
#include "common/vec3.hpp"
#include "nbody/gravity/cpu_kernels.hpp"
#include "nbody/gravity/key_sort.hpp"
#include "nbody/gravity/settings.hpp"

namespace starstream::nbody {

/// The tree code on the CPU, for more than SS_GROUP_SIZE bodies.
class CpuTree {
public:
    CpuTree(const cl_util::Engine& engine, const GravitySettings& settings, std::span<const Body> bodies);

    void build(Positions positions, SsCensus census);

    /// Writes each body's self-gravity, in kpc/Gyr^2. With a null pointer it only makes the lists,
    /// which tells the walk's share of the time.
    Interactions accelerate(Vec3* accelerations);

private:
    void sort_points(Positions positions);
    void sum_pieces();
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
    std::vector<std::byte> scratch_;  ///< the unsorted points during the sort, and then the pieces
    std::vector<Splits> splits_;
    std::vector<CellPair> cells_;
    std::vector<SsGroup> groups_;
    SsFrame frame_{};
    TreeView view_{};
};

}  // namespace starstream::nbody
