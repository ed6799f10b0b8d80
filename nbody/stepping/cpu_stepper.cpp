#include <algorithm>
#include <array>
#include <chrono>
#include <optional>

#include "nbody/gravity/cpu/tree.hpp"
#include "nbody/stepping/leapfrog.hpp"
#include "nbody/stepping/move_loop.hpp"

namespace starstream::nbody {
namespace {

/// The bodies that go through the field and the kicks together, within the first-level cache.
constexpr int block_size = 256;

class CpuLeapfrog final : public Leapfrog {
public:
    CpuLeapfrog(const cl_util::Engine& engine, const Start& start)
        : Leapfrog(engine, start),
          function_(start.field.function),
          accelerations_(count_),
          parts_(engine_.threads->size()) {
        if (gravity_.direct) {
            masses_ = direct_masses(start.bodies);
        } else {
            tree_.emplace(engine_, gravity_, start.bodies);
        }
    }

    void advance(std::int64_t steps) override {
        for (std::int64_t i = 0; i < steps; ++i) step();
    }

    void wait() override {}

    std::vector<cl_util::KernelTime> take_profile() override {
        std::vector<cl_util::KernelTime> profile(times_.begin(), times_.end());
        for (cl_util::KernelTime& time : times_) time = {time.name};
        return profile;
    }

    [[nodiscard]] Interactions interactions() const override { return interactions_; }

private:
    using Clock = std::chrono::steady_clock;
    enum Phase { moving, building, summing };

    struct alignas(64) Part {
        ss_u32 magnitude_sum;
    };

    static double seconds_since(Clock::time_point start) {
        return std::chrono::duration<double>(Clock::now() - start).count();
    }

    template <typename Work>
    void timed(Phase phase, Work work) {
        const auto start = Clock::now();
        work();
        times_[phase].seconds += seconds_since(start);
        ++times_[phase].launches;
    }

    [[nodiscard]] double* column(std::vector<double>& columns, int axis) const {
        return columns.data() + std::ptrdiff_t{axis} * count_;
    }

    [[nodiscard]] Positions positions() const { return positions_in(columns_.positions); }

    void move_block(const SsMove& move, const Motion& motion, int begin, int count) {
        alignas(64) std::array<std::array<double, block_size>, 3> a;
        for (int i = 0; i < count; ++i) {
            a[0][i] = accelerations_[begin + i].x;
            a[1][i] = accelerations_[begin + i].y;
            a[2][i] = accelerations_[begin + i].z;
        }
        const Positions at = positions();
        schedule_.field().add(engine_.simd, motion,
                              {at.x + begin, at.y + begin, at.z + begin, static_cast<std::size_t>(count)},
                              a[0].data(), a[1].data(), a[2].data());
        const auto advance_axis = SS_SIMD_SELECT(engine_.simd, move_component);
        for (int axis = 0; axis < 3; ++axis) {
            advance_axis(move, motion[axis], a[axis].data(), column(columns_.positions, axis) + begin,
                         column(columns_.velocities, axis) + begin, count);
        }
    }

    void move(const SsMove& move) override {
        const Motion motion = schedule_.after(steps_done_);
        const auto measure = SS_SIMD_SELECT(engine_.simd, sum_magnitudes);
        const auto move_range = [&](std::size_t first, std::size_t last, int thread) {
            for (auto begin = static_cast<int>(first); begin < static_cast<int>(last); begin += block_size) {
                const int end = std::min(begin + block_size, count_);
                if (move.kicks > 0) move_block(move, motion, begin, end - begin);
                parts_[thread].magnitude_sum += measure(positions(), begin, end, gravity_.least_softening);
            }
        };
        const int blocks = std::clamp(count_ / (4 * block_size * engine_.threads->size()), 2, 32);
        std::ranges::fill(parts_, Part{});
        timed(moving,
              [&] { engine_.threads->for_ranges(count_, std::size_t{block_size} * blocks, move_range); });
    }

    void sum_directly() {
        const auto sum = SS_SIMD_SELECT(engine_.simd, sum_directly);
        engine_.threads->for_ranges(count_, 64, [&](std::size_t begin, std::size_t end, int) {
            sum(positions(), masses_.data(), count_, view_of(gravity_.classes), static_cast<int>(begin),
                static_cast<int>(end), accelerations_.data());
        });
    }

    void compute_gravity() override {
        if (tree_) {
            ss_u32 magnitude_sum = 0;
            for (const Part& part : parts_) magnitude_sum += part.magnitude_sum;
            timed(building, [&] { tree_->build(positions(), magnitude_sum); });
            timed(summing, [&] { interactions_ = tree_->accelerate(accelerations_.data()); });
        } else {
            timed(summing, [&] { sum_directly(); });
        }
        if (!function_) return;
        // Here, not with the other fields, so that the script is asked once for each position.
        const Positions at = positions();
        for (int i = 0; i < count_; ++i) accelerations_[i] += function_({at.x[i], at.y[i], at.z[i]});
    }

    /// The columns are the state itself.
    void fetch() override {}

    std::function<Vec3(Vec3)> function_;
    std::vector<Vec3> accelerations_;
    std::vector<double> masses_;
    std::optional<CpuTree> tree_;
    Interactions interactions_;
    std::vector<Part> parts_;
    std::array<cl_util::KernelTime, 3> times_ = {{{"move_bodies"}, {"build_tree"}, {"walk_groups"}}};
};

}  // namespace

std::unique_ptr<Leapfrog> make_cpu_leapfrog(const cl_util::Engine& engine, const Start& start) {
    return std::make_unique<CpuLeapfrog>(engine, start);
}

}  // namespace starstream::nbody
