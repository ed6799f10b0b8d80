#include <algorithm>
#include <utility>

#include "common/stopwatch.hpp"
#include "nbody/gravity/gpu/pacer.hpp"
#include "nbody/stepping/plan.hpp"

namespace starstream::kernels {
const cl_util::KernelSource& stepping();
}

namespace starstream::nbody {
namespace {

/// Beyond this many, more bodies in a launch gain little on any GPU.
constexpr std::size_t ample_bodies = 2'600'000;

/// The share of a device's memory that a batch takes, and that its views take.
constexpr std::uint64_t batch_share = 4;
constexpr std::uint64_t views_share = 32;

std::size_t constants_of(const Run& run) {
    return run.gravity.classes.eps2.size() + run.schedule.field().constants().size();
}

class GpuLeapfrog final : public Leapfrog {
public:
    GpuLeapfrog(const cl_util::Engine& engine, const PoolShape& shape)
        : engine_(engine),
          gpu_(*engine.gpu),
          move_bodies_(gpu_.kernel(kernels::stepping(), "move_bodies")),
          end_window_(gpu_.kernel(kernels::stepping(), "end_window")),
          gravity_(gpu_, shape),
          runs_(shape.slots),
          views_(gpu_.allocate(0)),
          pacer_(engine.launch_seconds) {}

    bool admit(Run& run, const Start& start, std::span<const SsPhase> bodies) override {
        const PoolShape& shape = gravity_.shape();
        const auto count = static_cast<int>(bodies.size());
        const auto free = std::ranges::find(runs_, nullptr);
        if (free == runs_.end() || run.gravity.direct != shape.direct || count > shape.capacity ||
            2 * count + SS_TILE_SIZE < shape.capacity || constants_of(run) > shape.constants)
            return false;
        await_plan();
        run.slot = static_cast<int>(free - runs_.begin());
        gravity_.load(run.slot, run.gravity, start.bodies, bodies, run.view_places,
                      run.schedule.field().constants());
        *free = &run;
        return true;
    }

    bool release(const Run& run) override {
        runs_[run.slot] = nullptr;
        return std::ranges::any_of(runs_, std::identity());
    }

    void advance(std::span<Run* const> runs, double seconds) override {
        if (std::ranges::any_of(runs, [](const Run* run) { return run->goal >= run->watched_from; }))
            reserve_views(views_for_watching());
        await_plan();
        follow_plans(runs, pacer_.plan_work(seconds), false);
        if (std::ranges::any_of(runs, &Run::owes_view)) {
            for (Run* run : runs) run->goal = run->clock.step();
            follow_plans(runs, 0, false);
        }
        for (Run* run : runs) prepare_field(*run);
    }

    std::span<const SsPhase> read_present(Run& run, std::vector<SsPhase>& room) override {
        if (!run.clock.is_settled()) {
            const SsMove next = run.clock.present_move();
            if (next.taken > 0 && next.taken < next.window) reserve_views(1);
            run.goal = run.clock.step();
            Run* const only = &run;
            follow_plans({&only, 1}, 0, true);
        }
        if (run.failure) return {};
        return run.clock.is_settled() ? read_start(run, room) : read_view(run, 0, room);
    }

    std::span<const SsPhase> read_start(const Run& run, std::vector<SsPhase>& room) override {
        await_plan();
        room.resize(run.view_places.size());
        gravity_.read_starts(run.slot, room);
        return room;
    }

    std::span<const SsPhase> read_view(const Run& run, std::uint32_t view,
                                       std::vector<SsPhase>& room) override {
        std::vector<SsPhase> stars_first(run.view_places.size());
        read_stars(run, view, stars_first);
        room.resize(stars_first.size());
        for (std::size_t i = 0; i < room.size(); ++i) room[i] = stars_first[run.view_places[i]];
        return room;
    }

    void read_stars(const Run& /*run*/, std::uint32_t view, std::span<SsPhase> bodies) override {
        await_plan();
        gpu_.read(*views_, bodies.data(), bodies.size_bytes(), view * view_bytes());
    }

private:
    [[nodiscard]] std::size_t view_bytes() const { return sizeof(SsPhase) * gravity_.shape().capacity; }

    [[nodiscard]] std::uint32_t views_for_watching() const {
        const std::uint64_t wanted = std::uint64_t{32} * std::min(gravity_.shape().slots, 8);
        return static_cast<std::uint32_t>(
            std::clamp<std::uint64_t>(gpu_.memory() / views_share / view_bytes(), 1, wanted));
    }

    void reserve_views(std::uint32_t count) {
        if (count <= view_count_) return;
        await_plan();
        views_ = gpu_.allocate(count * view_bytes());
        view_count_ = count;
    }

    /// Launches plans until one has moved the bodies. Those before it end in a choice.
    void follow_plans(std::span<Run* const> runs, double work, bool settles) {
        for (bool moved = false; !moved;) {
            await_plan();
            choose_windows(runs);
            const Plan plan(runs, {work, view_count_}, settles);
            if (plan.launches().empty()) return;
            launch(plan);
            moved = plan.moves_bodies();
        }
    }

    void choose_windows(std::span<Run* const> runs) {
        std::vector<SsHead> heads;
        for (Run* run : runs) {
            if (run->clock.need() != Need::choice) continue;
            if (heads.empty()) heads = gravity_.read_heads();
            run->clock.choose(heads[run->slot].survey, run->gravity.least_softening);
        }
    }

    void launch(const Plan& plan) {
        gravity_.set_plan(plan.words());
        launched_ = {};
        gpu_.launch_sequence([&] {
            for (const auto& [need, tasks, work] : plan.launches()) {
                if (need == Need::neighbours) gravity_.sum_neighbours(tasks);
                if (need == Need::end) gravity_.launch_on_bodies(end_window_, tasks, views_);
                if (need == Need::tree) gravity_.build(tasks);
                if (need == Need::survey) gravity_.survey(tasks);
                if (need == Need::gravity) gravity_.sum_all(tasks, pacer_.parts(work));
                if (need == Need::nothing) gravity_.launch_on_bodies(move_bodies_, tasks, views_);
            }
        });
        running_ = gpu_.fence();
        running_work_ = plan.work();
    }

    void await_plan() {
        if (!running_) return;
        std::exchange(running_, nullptr)->wait();
        pacer_.observe(running_work_, launched_.seconds());
    }

    /// Paths are integrated while the device works. An error is met again if the run gets that far.
    static void prepare_field(const Run& run) {
        constexpr std::int64_t steps_ahead = 128;
        try {
            static_cast<void>(run.schedule.after(std::min(run.clock.step() + steps_ahead, run.last_step)));
        } catch (const InputError&) {
        }
    }

    cl_util::Engine engine_;
    cl_util::Gpu& gpu_;
    cl_util::Kernel& move_bodies_;
    cl_util::Kernel& end_window_;
    GpuGravity gravity_;
    std::vector<Run*> runs_;  ///< of each slot
    std::unique_ptr<cl_util::Buffer> views_;
    std::uint32_t view_count_ = 0;

    Pacer pacer_;
    std::unique_ptr<cl_util::Fence> running_;  ///< the end of the latest plan, until it is awaited
    double running_work_ = 0;
    Stopwatch launched_;
};

}  // namespace

std::size_t bodies_in_flight(const cl_util::Gpu& gpu) {
    return std::min<std::uint64_t>(ample_bodies, gpu.memory() / batch_share / GpuGravity::bytes_per_body);
}

std::unique_ptr<Leapfrog> make_gpu_leapfrog(const cl_util::Engine& engine, const Run& like, int slots) {
    const int capacity = capacity_for(like.view_places.size());
    // The fields of a search are much alike, but their tables may differ a little in length.
    const std::size_t constants = constants_of(like) * (slots > 1 ? 2 : 1);
    return std::make_unique<GpuLeapfrog>(engine, PoolShape{slots, capacity, constants, like.gravity.direct});
}

}  // namespace starstream::nbody
