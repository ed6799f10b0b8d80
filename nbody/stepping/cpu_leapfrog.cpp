#include <algorithm>
#include <atomic>
#include <numeric>

#include "common/stopwatch.hpp"
#include "nbody/gravity/cpu/tree.hpp"
#include "nbody/stepping/leapfrog.hpp"
#include "nbody/stepping/move_loop.hpp"

namespace starstream::nbody {
namespace {

class CpuLeapfrog final : public Leapfrog {
public:
    explicit CpuLeapfrog(cl_util::Engine engine) : engine_(std::move(engine)) {}

    bool admit(Run& run, const Start& start, std::span<const SsPhase> bodies) override {
        if (run_ != nullptr) return false;
        run_ = &run;
        function_ = start.field.function;
        count_ = bodies.size();
        starts_.assign(bodies.begin(), bodies.end());
        magnitude_sum_ = magnitude_sum(run.gravity, bodies);
        columns_.resize(6 * count_);
        gravity_.resize(count_);
        if (run.gravity.direct) {
            masses_ = direct_masses(start.bodies);
            own_order_.resize(count_);
            std::iota(own_order_.begin(), own_order_.end(), 0);
        } else if (engine_.gpu && !function_) {
            tree_ = make_gpu_tree(engine_, run.gravity, start.bodies);
            field_ahead_.resize(3 * count_);
            times_ = {{"host_move"},       {"host_tree"},  {"host_walk"},
                      {"host_neighbours"}, {"host_field"}, {"host_wait"}};
        } else {
            tree_ = std::make_unique<CpuTree>(engine_, run.gravity, start.bodies);
        }
        return true;
    }

    bool release(const Run& /*run*/) override { return false; }

    void advance(std::span<Run* const> /*runs*/, double seconds) override {
        const Stopwatch watch;
        Run& run = *run_;
        run.attempt([&] {
            do {
                meet_needs();
                move(run.clock.leave(), nullptr);
                if (run.clock.step() < run.watched_from) continue;
                view_ = read_present(run, view_room_);
                run.views = {0};
            } while (run.clock.step() < run.goal && run.views.empty() && watch.seconds() < seconds);
        });
    }

    std::span<const SsPhase> read_present(Run& run, std::vector<SsPhase>& room) override {
        if (run.clock.is_settled()) return starts_;
        meet_needs();
        const SsMove look = run.clock.look();
        if (!run.clock.is_settled()) room.resize(count_);
        move(look, run.clock.is_settled() ? nullptr : room.data());
        return run.clock.is_settled() ? starts_ : room;
    }

    std::span<const SsPhase> read_start(const Run& /*run*/, std::vector<SsPhase>& /*room*/) override {
        return starts_;
    }

    std::span<const SsPhase> read_view(const Run& /*run*/, std::uint32_t /*view*/,
                                       std::vector<SsPhase>& /*room*/) override {
        return view_;
    }

    void read_stars(const Run& run, std::uint32_t /*view*/, std::span<SsPhase> bodies) override {
        for (std::size_t i = 0; i < count_; ++i) {
            if (run.view_places[i] < bodies.size()) bodies[run.view_places[i]] = view_[i];
        }
    }

    std::vector<cl_util::KernelTime> take_profile() override {
        std::vector<cl_util::KernelTime> profile = times_;
        for (cl_util::KernelTime& time : times_) time = {time.name};
        return profile;
    }

    [[nodiscard]] Interactions interactions() const override { return interactions_; }

private:
    enum Phase { moving, building, walking, neighbours, looking_ahead, waiting };

    template <typename Work>
    void timed(Phase phase, const Work& work) {
        const Stopwatch watch;
        work();
        times_[phase].seconds += watch.seconds();
        ++times_[phase].launches;
    }

    void meet_needs() {
        for (WindowClock& clock = run_->clock; clock.need() != Need::nothing;) {
            switch (clock.need()) {
                case Need::neighbours:
                    timed(neighbours, [&] { tree_->sum_neighbours(); });
                    break;
                case Need::end:
                    await_tree();
                    timed(moving, [&] { end_window(clock.present_move()); });
                    break;
                case Need::tree:
                    if (tree_) timed(building, [&] { tree_->build(starts_.data(), magnitude_sum_); });
                    break;
                case Need::choice:
                    timed(building, [&] {
                        clock.choose(tree_->survey(starts_.data()), run_->gravity.least_softening);
                    });
                    continue;
                case Need::gravity:
                    timed(walking, [&] { sum_gravity(); });
                    break;
                default:
                    break;
            }
            clock.done();
        }
    }

    [[nodiscard]] const ss_u32* order() const { return tree_ ? tree_->order() : own_order_.data(); }

    /// The bodies from rank `at` on.
    [[nodiscard]] Block block_at(std::size_t at, std::size_t count) {
        Block block{};
        block.count = static_cast<int>(count);
        block.order = order() + at;
        block.starts = starts_.data();
        block.gravity = &gravity_[at];
        for (std::size_t a = 0; a < 3; ++a) {
            block.position[a] = &columns_[a * count_ + at];
            block.velocity[a] = &columns_[(3 + a) * count_ + at];
        }
        if (!tree_) return block;
        block.frame = tree_->frame();
        float* const parts = tree_->point_columns();
        if (parts == nullptr) block.points = tree_->points() + at;
        for (std::size_t a = 0; a < 3; ++a) {
            block.near[a] = tree_->near_pulls() + a * count_ + at;
            if (parts == nullptr) continue;
            block.high[a] = parts + a * count_ + at;
            block.low[a] = parts + (3 + a) * count_ + at;
        }
        return block;
    }

    template <typename Work>
    void for_each_block(const Work& work) {
        const std::size_t blocks =
            std::clamp<std::size_t>(count_ / (4 * block_size) / engine_.threads->size(), 1, 32);
        engine_.threads->for_ranges(
            count_, blocks * block_size, [&](std::size_t first, std::size_t last, int) {
                for (std::size_t at = first; at < last; at += block_size)
                    work(at, block_at(at, std::min<std::size_t>(block_size, last - at)));
            });
    }

    void await_tree() {
        if (tree_ && tree_->is_busy()) timed(waiting, [&] { tree_->wait(); });
    }

    void find_field(const Motion& motion, const Block& block, BlockField& field) const {
        for (auto& axis : field.axis) std::fill_n(axis, block.count, 0.0);
        const auto [x, y, z] = block.position;
        run_->schedule.field().add(engine_.simd, motion, {x, y, z, static_cast<std::size_t>(block.count)},
                                   field.axis[0], field.axis[1], field.axis[2]);
    }

    /// The field needs only the positions, and is most of a move's work, so the host finds it while a GPU
    /// sums gravity. It is kept as three columns in key order. At a window's start that order is not yet
    /// known, and it is kept as a vector for each body.
    void find_field_ahead(const Motion& motion, bool at_start) {
        for_each_block([&](std::size_t at, const Block& block) {
            for (int i = 0; i < block.count && at_start; ++i) {
                const Vec3 position = starts_[at + i].position;
                block.position[0][i] = position.x;
                block.position[1][i] = position.y;
                block.position[2][i] = position.z;
            }
            BlockField field;
            find_field(motion, block, field);
            for (std::size_t a = 0; a < 3; ++a) {
                if (!at_start) std::copy_n(field.axis[a], block.count, &field_ahead_[a * count_ + at]);
                for (int i = 0; i < block.count && at_start; ++i)
                    field_ahead_[3 * (at + i) + a] = field.axis[a][i];
            }
        });
    }

    void recall_field(std::size_t at, const Block& block, bool at_start, BlockField& field) const {
        for (std::size_t a = 0; a < 3; ++a) {
            if (!at_start) std::copy_n(&field_ahead_[a * count_ + at], block.count, field.axis[a]);
            for (int i = 0; i < block.count && at_start; ++i)
                field.axis[a][i] = field_ahead_[std::size_t{3} * block.order[i] + a];
        }
    }

    /// A look inside a window fills `seen`.
    void move(const SsMove& move, SsPhase* seen) {
        const Motion motion = run_->schedule.after(run_->clock.window().first_step + move.taken);
        const Simd simd = engine_.simd;
        const bool at_start = move.taken == 0;
        const bool ahead = tree_ && tree_->is_busy();
        if (ahead) timed(looking_ahead, [&] { find_field_ahead(motion, at_start); });
        await_tree();
        const auto move_block = [&](std::size_t at, const Block& block) {
            if (at_start && ahead) tree_->receive(static_cast<int>(at), block.count);
            if (at_start) SS_SIMD_SELECT(simd, begin_block)(block);
            BlockField field;
            for (int a = 0; a < 3; ++a) field.frame[a] = motion[a];
            if (ahead) {
                recall_field(at, block, at_start, field);
            } else {
                find_field(motion, block, field);
            }
            if (move.leaves != 0) {
                SS_SIMD_SELECT(simd, leave_block)(move, block, field);
            } else {
                SS_SIMD_SELECT(simd, look_at_block)(move, block, field, seen);
            }
        };
        timed(moving, [&] { for_each_block(move_block); });
    }

    void end_window(const SsMove& move) {
        const auto end = SS_SIMD_SELECT(engine_.simd, end_block);
        std::atomic<ss_u32> sum = 0;
        for_each_block(
            [&](std::size_t, const Block& block) { sum += end(move, block, run_->gravity.least_softening); });
        magnitude_sum_ = sum;
    }

    void sum_gravity() {
        if (tree_) {
            interactions_ = tree_->walk(run_->clock.travel(), gravity_.data());
        } else {
            const auto sum = SS_SIMD_SELECT(engine_.simd, sum_directly);
            engine_.threads->for_ranges(count_, 64, [&](std::size_t begin, std::size_t end, int) {
                sum(starts_.data(), masses_.data(), static_cast<int>(count_), view_of(run_->gravity.classes),
                    static_cast<int>(begin), static_cast<int>(end), gravity_.data());
            });
        }
        if (!function_) return;
        // Here, not with the other fields, so that the script is asked once for each position.
        std::vector<Vec3> pulls(count_);
        for (std::size_t i = 0; i < count_; ++i) pulls[i] = function_(starts_[i].position);
        for (std::size_t rank = 0; rank < count_; ++rank) gravity_[rank] += pulls[order()[rank]];
    }

    cl_util::Engine engine_;
    Run* run_ = nullptr;
    std::function<Vec3(Vec3)> function_;
    std::size_t count_ = 0;
    std::vector<SsPhase> starts_;
    std::vector<SsPhase> view_room_;
    std::span<const SsPhase> view_;
    ss_u32 magnitude_sum_ = 0;

    // In key order, as Block describes them.
    std::vector<double> columns_;
    std::vector<Vec3> gravity_;
    std::vector<double> field_ahead_;  ///< see find_field_ahead()

    std::unique_ptr<GravityTree> tree_;
    std::vector<double> masses_;  ///< for the direct sum
    std::vector<ss_u32> own_order_;

    Interactions interactions_;
    std::vector<cl_util::KernelTime> times_ = {
        {"move_bodies"}, {"build_tree"}, {"walk_groups"}, {"sum_neighbours"}};
};

}  // namespace

std::unique_ptr<Leapfrog> make_cpu_leapfrog(const cl_util::Engine& engine) {
    return std::make_unique<CpuLeapfrog>(engine);
}

}  // namespace starstream::nbody
