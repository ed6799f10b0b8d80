#include "nbody/gravity/gpu/gravity.hpp"

#include <algorithm>
#include <utility>

#include "nbody/gravity/formulas/moments.h"
#include "nbody/gravity/gpu/launch_shapes.h"

namespace starstream::kernels {
const cl_util::KernelSource& tree();
const cl_util::KernelSource& direct_gravity();
}  // namespace starstream::kernels

namespace starstream::nbody {
namespace {

using cl_util::Gpu;
using cl_util::Kernel;
using Buffer = std::unique_ptr<cl_util::Buffer>;

/// SofteningClasses on a device.
struct GpuSoftening {
    GpuSoftening(Gpu& gpu, const SofteningClasses& from)
        : classes(from.count), eps2(gpu.upload(from.eps2)), class_of_body(gpu.upload(from.of_body)) {}

    int classes;
    Buffer eps2;
    Buffer class_of_body;
};

class GpuDirect final : public GpuGravity {
public:
    GpuDirect(Gpu& gpu, const GravitySettings& settings, std::span<const Body> bodies)
        : gpu_(gpu),
          sum_(gpu.kernel(kernels::direct_gravity(), "sum_directly")),
          softening_(gpu, settings.classes),
          masses_(gpu.upload(direct_masses(bodies))) {}

    void accelerate(const GpuBodies& bodies, int parts) override {
        const int count = bodies.count;
        const int sources = groups_for(count, parts);
        for (int begin = 0; begin < count; begin += sources) {
            gpu_.launch(sum_, groups_for(count, SS_BLOCK_SIZE), SS_BLOCK_SIZE,
                        {count, begin, std::min(count, begin + sources), softening_.classes, softening_.eps2,
                         softening_.class_of_body, bodies.positions, masses_, bodies.accelerations});
        }
    }

private:
    Gpu& gpu_;
    Kernel& sum_;
    GpuSoftening softening_;
    Buffer masses_;
};

class GpuTree final : public GpuGravity {
public:
    GpuTree(Gpu& gpu, const GravitySettings& settings, std::span<const Body> bodies)
        : gpu_(gpu),
          settings_(settings),
          count_(bodies.size()),
          softening_(gpu, settings.classes),
          masses_(gpu.upload(tree_masses(settings, bodies))) {}

    void accelerate(const GpuBodies& bodies, int parts) override {
        const int count = bodies.count;
        const int tiles = groups_for(count, SS_TILE_SIZE);
        gpu_.launch(
            sort_tiles_, tiles, SS_TILE_SIZE,
            {count, settings_.classes.bits, settings_.least_eps2, settings_.mass_unit, bodies.magnitude_sum,
             bodies.positions, masses_, softening_.class_of_body, head_, unsorted_, keys_, order_});
        for (int run_bits = SS_TILE_BITS; 1 << run_bits < count; run_bits += SS_MERGE_BITS) {
            gpu_.launch(merge_runs_, groups_for(count, SS_MERGE_KEYS), SS_TILE_SIZE,
                        {count, run_bits, keys_, order_, spare_keys_, spare_order_});
            std::swap(keys_, spare_keys_);
            std::swap(order_, spare_order_);
        }
        gpu_.launch(make_tile_spans_, tiles, SS_TILE_SIZE, {count, order_, unsorted_, points_, spans_});
        gpu_.launch(find_nodes_, 1 + 2 * tiles, SS_TILE_SIZE,
                    {count, settings_.classes.bits, keys_, points_, spans_, head_, nodes_});
        // There is about one cell for every three bodies.
        gpu_.launch(make_cells_, groups_for(count, 2 * SS_BLOCK_SIZE), SS_BLOCK_SIZE,
                    {count, nodes_, points_, spans_, head_, cells_, groups_, bodies.magnitude_sum});
        walk(bodies, parts);
    }

private:
    void walk(const GpuBodies& bodies, int parts) {
        // Groups hold 40 bodies on average, so nearly always each has a work-group of its own.
        const int work_groups = groups_for(bodies.count, SS_GROUP_SIZE / 2);
        const int each = groups_for(work_groups, parts);
        for (int start = 0; start < work_groups; start += each) {
            gpu_.launch(walk_groups_, std::min(each, work_groups - start), SS_GROUP_SIZE,
                        {start, work_groups, settings_.opening, softening_.classes, softening_.eps2, head_,
                         groups_, cells_, points_, order_, bodies.accelerations});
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
    Kernel& make_tile_spans_ = kernel("make_tile_spans");
    Kernel& find_nodes_ = kernel("find_nodes");
    Kernel& make_cells_ = kernel("make_cells");
    Kernel& walk_groups_ = kernel("walk_groups");
    GpuSoftening softening_;
    Buffer masses_;
    Buffer head_ = array<SsTreeHead>(1);
    Buffer keys_ = array<ss_u64>(count_);
    Buffer spare_keys_ = array<ss_u64>(count_);
    Buffer order_ = array<ss_u32>(count_);
    Buffer spare_order_ = array<ss_u32>(count_);
    Buffer unsorted_ = array<SsPoint>(count_);
    Buffer points_ = array<SsPoint>(count_);
    Buffer spans_ = array<SsSums>(count_ / (SS_SPAN_SIZE - 1));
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
