#include "nbody/gravity/gpu_gravity.hpp"

#include <algorithm>
#include <utility>

#include "nbody/gravity/launch_shapes.h"
#include "nbody/gravity/moments.h"

namespace starstream::kernels {
const cl_util::KernelSource& tree();
const cl_util::KernelSource& direct_gravity();
}  // namespace starstream::kernels

namespace starstream::nbody {
namespace {

using cl_util::Gpu;
using cl_util::Kernel;
using Buffer = std::unique_ptr<cl_util::Buffer>;

class GpuDirect final : public GpuGravity {
public:
    GpuDirect(Gpu& gpu, const GravitySettings& settings, std::span<const Body> bodies)
        : gpu_(gpu),
          sum_(gpu.kernel(kernels::direct_gravity(), "sum_directly")),
          eps2_(settings.eps2),
          masses_(gpu.upload(direct_masses(bodies))) {}

    void accelerate(const GpuBodies& bodies, int parts) override {
        const int count = bodies.count;
        const int sources = groups_for(count, parts);
        for (int begin = 0; begin < count; begin += sources) {
            gpu_.launch(sum_, groups_for(count, SS_BLOCK_SIZE), SS_BLOCK_SIZE,
                        {count, begin, std::min(count, begin + sources), eps2_, bodies.positions, masses_,
                         bodies.accelerations});
        }
    }

    /// The direct sum has no walk.
    void walk_alone(const GpuBodies& /*bodies*/) override {}

private:
    Gpu& gpu_;
    Kernel& sum_;
    double eps2_;
    Buffer masses_;
};

class GpuTree final : public GpuGravity {
public:
    GpuTree(Gpu& gpu, const GravitySettings& settings, std::span<const Body> bodies)
        : gpu_(gpu),
          settings_(settings),
          count_(bodies.size()),
          masses_(gpu.upload(tree_masses(settings, bodies))) {}

    void accelerate(const GpuBodies& bodies, int parts) override {
        const int count = bodies.count;
        const int tiles = groups_for(count, SS_TILE_SIZE);
        gpu_.launch(sort_tiles_, tiles, SS_TILE_SIZE,
                    {count, settings_.eps2, settings_.mass_unit, bodies.census, bodies.positions, masses_,
                     head_, unsorted_, keys_, order_});
        for (int run_bits = SS_TILE_BITS; 1 << run_bits < count; run_bits += SS_MERGE_BITS) {
            gpu_.launch(merge_runs_, groups_for(count, SS_MERGE_KEYS), SS_TILE_SIZE,
                        {count, run_bits, keys_, order_, spare_keys_, spare_order_});
            std::swap(keys_, spare_keys_);
            std::swap(order_, spare_order_);
        }
        gpu_.launch(make_tile_pieces_, tiles, SS_TILE_SIZE, {count, order_, unsorted_, points_, pieces_});
        gpu_.launch(find_nodes_, 1 + 2 * tiles, SS_TILE_SIZE,
                    {count, keys_, points_, pieces_, head_, nodes_});
        // There is about one cell for every three bodies.
        gpu_.launch(make_cells_, groups_for(count, 2 * SS_BLOCK_SIZE), SS_BLOCK_SIZE,
                    {count, nodes_, points_, pieces_, head_, cells_, groups_, bodies.census});
        walk(bodies, parts, true);
    }

    void walk_alone(const GpuBodies& bodies) override { walk(bodies, 1, false); }

private:
    void walk(const GpuBodies& bodies, int parts, bool summing) {
        // Groups hold 40 bodies on average, so nearly always each has a work-group of its own.
        const int work_groups = groups_for(bodies.count, SS_GROUP_SIZE / 2);
        const int each = groups_for(work_groups, parts);
        for (int start = 0; start < work_groups; start += each) {
            gpu_.launch(walk_groups_, std::min(each, work_groups - start), SS_GROUP_SIZE,
                        {start, work_groups, static_cast<int>(summing), settings_.opening, head_, groups_,
                         cells_, points_, order_, bodies.accelerations});
        }
    }

    Kernel& kernel(std::string_view name) { return gpu_.kernel(kernels::tree(), name); }

    template <typename T>
    Buffer array(std::size_t size) {
        return gpu_.allocate(size * sizeof(T));
    }

    Gpu& gpu_;
    GravitySettings settings_;
    std::size_t count_;
    Kernel& sort_tiles_ = kernel("sort_tiles");
    Kernel& merge_runs_ = kernel("merge_runs");
    Kernel& make_tile_pieces_ = kernel("make_tile_pieces");
    Kernel& find_nodes_ = kernel("find_nodes");
    Kernel& make_cells_ = kernel("make_cells");
    Kernel& walk_groups_ = kernel("walk_groups");
    Buffer masses_;
    Buffer head_ = array<SsTreeHead>(1);
    Buffer keys_ = array<ss_u64>(count_);
    Buffer spare_keys_ = array<ss_u64>(count_);
    Buffer order_ = array<ss_u32>(count_);
    Buffer spare_order_ = array<ss_u32>(count_);
    Buffer unsorted_ = array<SsPoint>(count_);
    Buffer points_ = array<SsPoint>(count_);
    Buffer pieces_ = array<SsSums>(count_ / (SS_PIECE_SIZE - 1));
    Buffer nodes_ = array<SsNode>(2 * count_);
    Buffer cells_ = array<SsCell>(2 * count_);
    Buffer groups_ = array<SsGroup>(count_);
};

}  // namespace

std::unique_ptr<GpuGravity> make_gpu_gravity(Gpu& gpu, const GravitySettings& settings,
                                             std::span<const Body> bodies) {
    if (settings.direct) return std::make_unique<GpuDirect>(gpu, settings, bodies);
    return std::make_unique<GpuTree>(gpu, settings, bodies);
}

}  // namespace starstream::nbody
