#include "nbody/gravity/gpu/gravity.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace starstream::kernels {
const cl_util::KernelSource& tree();
const cl_util::KernelSource& direct_gravity();
}  // namespace starstream::kernels

namespace starstream::nbody {

static_assert(SS_AT_MASSES == sizeof(SsPhase) && SS_BODY_BYTES - SS_AT_COLUMNS >= 2 * sizeof(SsNode));
static_assert(SS_AT_GRAVITY == sizeof(SsPoint) && SS_GROUP_BYTES - SS_AT_UNSORTED >= sizeof(SsPoint));
static_assert((SS_FORCE_BYTES - SS_AT_GRAVITY) * (SS_SPAN_SIZE - 1) >= sizeof(SsSums));
static_assert(SS_CELL_BYTES == 2 * sizeof(SsCell));
static_assert(sizeof(SsTask) == sizeof(SsWord) && sizeof(SsVoter) == SS_FORCE_BYTES - SS_AT_NEAR);

GpuGravity::GpuGravity(cl_util::Gpu& gpu, PoolShape shape) : gpu_(gpu), shape_(shape) {
    const std::size_t bodies = std::size_t{1} * shape.slots * shape.capacity;
    const std::size_t tree_bodies = shape.direct ? 0 : bodies;
    constants_ = gpu.allocate(shape.slots * shape.constants * sizeof(double));
    heads_ = gpu.allocate(shape.slots * sizeof(SsHead));
    body_bytes_ = gpu.allocate(bodies * SS_BODY_BYTES);
    force_bytes_ = gpu.allocate(bodies * SS_FORCE_BYTES);
    cell_bytes_ = gpu.allocate(tree_bodies * SS_CELL_BYTES);
    group_bytes_ = gpu.allocate(tree_bodies * SS_GROUP_BYTES);
    static_cast<void>(
        kernel(shape.direct ? "sum_directly" : "walk_groups"));  // so that a failed build shows now
}

cl_util::Kernel& GpuGravity::kernel(std::string_view name) {
    return gpu_.kernel(shape_.direct ? kernels::direct_gravity() : kernels::tree(), name);
}

void GpuGravity::load(int slot, const GravitySettings& settings, std::span<const Body> bodies,
                      std::span<const SsPhase> starts, std::span<const std::uint32_t> view_places,
                      std::span<const double> field) {
    const auto write = [&](const Buffer& to, std::size_t offset, const auto& values) {
        gpu_.write(*to, std::data(values), std::span(values).size_bytes(), offset);
    };
    const auto array = [&](std::size_t at) {
        return (std::size_t{SS_BODY_BYTES} * slot + at) * shape_.capacity;
    };
    write(body_bytes_, array(SS_AT_STARTS), starts);
    if (settings.direct) {
        write(body_bytes_, array(SS_AT_MASSES), direct_masses(bodies));
    } else {
        write(body_bytes_, array(SS_AT_MASSES), tree_masses(settings, bodies));
    }
    std::vector<ss_u32> labels(bodies.size());
    std::ranges::transform(view_places, settings.classes.of_body, labels.begin(), ss_labelled);
    write(body_bytes_, array(SS_AT_VIEW_PLACES), labels);

    std::vector<double> constants = settings.classes.eps2;
    constants.insert(constants.end(), field.begin(), field.end());
    const std::size_t first_constant = shape_.constants * slot;
    write(constants_, first_constant * sizeof(double), constants);

    SsHead head{};
    head.count = static_cast<int>(bodies.size());
    head.direct = static_cast<int>(settings.direct);
    head.classes = settings.classes.count;
    head.class_bits = settings.classes.bits;
    head.eps2 = static_cast<ss_u32>(first_constant);
    head.field = static_cast<ss_u32>(first_constant + settings.classes.eps2.size());
    head.least_eps2 = settings.least_eps2;
    head.least_softening = settings.least_softening;
    head.mass_unit = settings.mass_unit;
    head.window_limits = settings.window_limits;
    head.opening = settings.opening;
    head.magnitude_sum = magnitude_sum(settings, starts);
    gpu_.write(*heads_, &head, sizeof head, slot * sizeof head);
}

void GpuGravity::read_starts(int slot, std::span<SsPhase> starts) {
    gpu_.read(*body_bytes_, starts.data(), starts.size_bytes(),
              (std::size_t{SS_BODY_BYTES} * slot + SS_AT_STARTS) * shape_.capacity);
}

std::vector<SsHead> GpuGravity::read_heads() {
    std::vector<SsHead> heads(shape_.slots);
    gpu_.read(*heads_, heads.data(), heads.size() * sizeof(SsHead));
    return heads;
}

void GpuGravity::set_plan(std::span<const double> plan) {
    if (plan.size() > plan_size_) {
        gpu_.finish();
        plan_size_ = std::max<std::size_t>(2 * plan.size(), 1 << 13);
        plan_ = gpu_.allocate(plan_size_ * sizeof(double));
    }
    gpu_.write(*plan_, plan.data(), plan.size_bytes());
}

std::unique_ptr<cl_util::Mirror> GpuGravity::mirror(Array array, std::size_t bytes) {
    const std::array<std::pair<cl_util::Buffer*, std::size_t>, 5> places = {
        {{group_bytes_.get(), SS_AT_UNSORTED},
         {body_bytes_.get(), SS_AT_COLUMNS},
         {body_bytes_.get(), SS_AT_ORDER},
         {force_bytes_.get(), SS_AT_GRAVITY},
         {force_bytes_.get(), SS_AT_NEAR}}};
    const auto [buffer, at] = places.at(static_cast<std::size_t>(array));
    return gpu_.mirror(*buffer, at * shape_.capacity, bytes);
}

std::unique_ptr<cl_util::Mirror> GpuGravity::mirror_plan(std::size_t bytes) {
    plan_ = gpu_.allocate(bytes);
    return gpu_.mirror(*plan_, 0, bytes);
}

void GpuGravity::place_points(Tasks tasks) {
    launch(kernel("place_points"), tasks, {shape_.capacity / SS_BLOCK_SIZE, SS_BLOCK_SIZE});
}

std::vector<SsVoter> GpuGravity::read_voters(std::size_t most) {
    std::vector<SsVoter> voters(std::min<std::size_t>(read_heads().front().group_count, most));
    gpu_.read(*force_bytes_, voters.data(), std::span(voters).size_bytes(),
              std::size_t{SS_AT_NEAR} * shape_.capacity);
    return voters;
}

template <typename... More>
void GpuGravity::launch(cl_util::Kernel& kernel, Tasks tasks, Grid grid, int parts, const More&... more) {
    const int groups = tasks.count * grid.groups_per_task;
    const int each = groups_for(groups, parts);
    for (int first = 0; first < groups; first += each) {
        const SsLaunch launch = {
            static_cast<ss_u32>(shape_.capacity), tasks.first, static_cast<ss_u32>(grid.groups_per_task),
            static_cast<ss_u32>(first),           grid.from,   grid.to};
        gpu_.launch(kernel, std::min(each, groups - first), grid.group_size,
                    {launch, plan_, constants_, heads_, body_bytes_, force_bytes_, cell_bytes_, group_bytes_,
                     more...});
    }
}

void GpuGravity::launch_on_bodies(cl_util::Kernel& kernel, Tasks tasks, const Buffer& more) {
    launch(kernel, tasks, {shape_.capacity / SS_BLOCK_SIZE, SS_BLOCK_SIZE}, 1, more);
}

void GpuGravity::build(Tasks tasks) {
    if (shape_.direct) return;
    const int tiles = shape_.capacity / SS_TILE_SIZE;
    int passes = 0;
    while (1 << (SS_TILE_BITS + SS_MERGE_BITS * passes) < shape_.capacity) ++passes;
    launch(kernel("sort_tiles"), tasks, {tiles, SS_TILE_SIZE, 0, passes % 2});
    for (int pass = 0; pass < passes; ++pass) {
        launch(kernel("merge_runs"), tasks,
               {shape_.capacity / SS_MERGE_KEYS, SS_TILE_SIZE, SS_TILE_BITS + SS_MERGE_BITS * pass,
                (passes - pass - 1) % 2});
    }
    launch(kernel("make_tile_spans"), tasks, {tiles, SS_TILE_SIZE});
    launch(kernel("find_nodes"), tasks, {1 + 2 * tiles, SS_TILE_SIZE});
    // There is about one cell for every three bodies.
    launch(kernel("make_cells"), tasks, {shape_.capacity / (2 * SS_BLOCK_SIZE), SS_BLOCK_SIZE});
}

// Groups hold 40 bodies on average, so nearly always each has a work-group of its own.
GpuGravity::Grid GpuGravity::one_for_each_group() const {
    return {shape_.capacity / (SS_GROUP_SIZE / 2), SS_GROUP_SIZE};
}

void GpuGravity::survey(Tasks tasks) {
    launch(kernel("survey_groups"), tasks,
           {groups_for(one_for_each_group().groups_per_task, SS_GROUP_SIZE), SS_GROUP_SIZE});
}

void GpuGravity::sum_all(Tasks tasks, int parts) {
    if (!shape_.direct) return launch(kernel("walk_groups"), tasks, one_for_each_group(), parts);
    const int sources = groups_for(shape_.capacity, parts);
    for (int from = 0; from < shape_.capacity; from += sources)
        launch(kernel("sum_directly"), tasks,
               {shape_.capacity / SS_BLOCK_SIZE, SS_BLOCK_SIZE, from, from + sources});
}

void GpuGravity::sum_neighbours(Tasks tasks) {
    launch(kernel("sum_neighbours"), tasks, one_for_each_group());
}

}  // namespace starstream::nbody
