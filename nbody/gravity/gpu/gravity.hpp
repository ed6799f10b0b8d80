#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cl_util/gpu.hpp"
#include "nbody/gravity/gpu/pool.h"
#include "nbody/gravity/settings.hpp"

namespace starstream::nbody {

/// The work-groups that cover `items`.
[[nodiscard]] constexpr int groups_for(int items, int group_size) {
    return (items + group_size - 1) / group_size;
}

/// The capacity of a slot for so many bodies.
[[nodiscard]] constexpr int capacity_for(std::size_t bodies) {
    return groups_for(static_cast<int>(bodies), SS_TILE_SIZE) * SS_TILE_SIZE;
}

/// What every run of a pool must fit.
struct PoolShape {
    int slots = 1;
    int capacity = 0;           ///< bodies in a slot
    std::size_t constants = 0;  ///< doubles for a slot's softenings and field
    bool direct = false;
};

/// Some tasks of the plan.
struct Tasks {
    ss_u32 first;
    int count;
};

/// The memory of pool.h, and self-gravity within it. The calls that take tasks only queue work.
class GpuGravity {
public:
    static constexpr std::size_t bytes_per_body =
        SS_BODY_BYTES + SS_FORCE_BYTES + SS_CELL_BYTES + SS_GROUP_BYTES;

    GpuGravity(cl_util::Gpu& gpu, PoolShape shape);

    [[nodiscard]] const PoolShape& shape() const { return shape_; }

    /// Fills a slot. `bodies` give the masses and the types, and `view_places` their order in a view.
    void load(int slot, const GravitySettings& settings, std::span<const Body> bodies,
              std::span<const SsPhase> starts, std::span<const std::uint32_t> view_places,
              std::span<const double> field);

    void read_starts(int slot, std::span<SsPhase> starts);

    /// Those of all slots.
    [[nodiscard]] std::vector<SsHead> read_heads();

    /// Waits for the launches of the plan before.
    void set_plan(std::span<const double> plan);

    // These four serve a device without doubles, and the first slot.
    enum class Array { unsorted, columns, order, gravity, near };
    [[nodiscard]] std::unique_ptr<cl_util::Mirror> mirror(Array array, std::size_t bytes);
    /// Takes the place of set_plan().
    [[nodiscard]] std::unique_ptr<cl_util::Mirror> mirror_plan(std::size_t bytes);
    /// Gives the points the places in the columns.
    void place_points(Tasks tasks);
    /// What survey() left, but no more than `most`.
    [[nodiscard]] std::vector<SsVoter> read_voters(std::size_t most);

    void build(Tasks tasks);
    void survey(Tasks tasks);
    /// A task's detail is its WindowRule's travel. The launch is cut into `parts`.
    void sum_all(Tasks tasks, int parts);
    void sum_neighbours(Tasks tasks);

    /// For a kernel of SS_POOL_PARAMETERS and one more buffer, with an item for each body.
    void launch_on_bodies(cl_util::Kernel& kernel, Tasks tasks, const std::unique_ptr<cl_util::Buffer>& more);

private:
    struct Grid {
        int groups_per_task;
        int group_size;
        int from = 0;
        int to = 0;
    };

    template <typename... More>
    void launch(cl_util::Kernel& kernel, Tasks tasks, Grid grid, int parts = 1, const More&... more);
    [[nodiscard]] cl_util::Kernel& kernel(std::string_view name);
    [[nodiscard]] Grid one_for_each_group() const;

    using Buffer = std::unique_ptr<cl_util::Buffer>;

    cl_util::Gpu& gpu_;
    PoolShape shape_;
    Buffer plan_;
    std::size_t plan_size_ = 0;
    Buffer constants_;
    Buffer heads_;
    Buffer body_bytes_;
    Buffer force_bytes_;
    Buffer cell_bytes_;
    Buffer group_bytes_;
};

}  // namespace starstream::nbody
