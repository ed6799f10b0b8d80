// The tree code on a GPU without double precision. A step sends it the points and fetches their neighbours'
// pull, 36 bytes a body, in one round trip. A window takes one more.
#include "nbody/gravity/tree.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "common/error.hpp"
#include "common/stopwatch.hpp"
#include "nbody/gravity/cpu/kernels.hpp"
#include "nbody/gravity/gpu/gravity.hpp"
#include "nbody/gravity/gpu/pacer.hpp"

namespace starstream::nbody {
namespace {

using cl_util::Mirror;
using Array = GpuGravity::Array;

/// The plan of every launch. The table of squared softenings follows it.
struct OnlyTask {
    SsTask task;
    SsHostFrame frame;
};

constexpr Tasks only_task = {0, 1};

class GpuTree final : public GravityTree {
public:
    GpuTree(const cl_util::Engine& engine, const GravitySettings& settings, std::span<const Body> bodies)
        : engine_(engine),
          settings_(settings),
          count_(bodies.size()),
          masses_(tree_masses(settings, bodies)),
          gravity_(*engine.gpu, {1, capacity_for(count_), settings.classes.eps2.size(), false}),
          plan_(gravity_.mirror_plan(sizeof(OnlyTask) + settings.classes.eps2.size() * sizeof(float))),
          unsorted_(gravity_.mirror(Array::unsorted, count_ * sizeof(SsPoint))),
          points_(gravity_.mirror(Array::columns, 6 * count_ * sizeof(float))),
          order_(gravity_.mirror(Array::order, count_ * sizeof(ss_u32))),
          whole_(gravity_.mirror(Array::gravity, 3 * count_ * sizeof(float))),
          near_(gravity_.mirror(Array::near, 3 * count_ * sizeof(float))),
          pacer_(engine.launch_seconds) {
        gravity_.load(0, settings, bodies, phases_of(bodies), std::vector<std::uint32_t>(count_), {});
    }

    void build(const SsPhase* bodies, ss_u32 magnitude_sum) override {
        frame_ = ss_frame(magnitude_sum, count_, settings_.least_eps2, settings_.mass_unit);
        auto* const plan = plan_->as<OnlyTask>();
        *plan = {{0, offsetof(OnlyTask, frame) / sizeof(SsWord)},
                 {frame_.first_octave, frame_.least_eps2, 0}};
        std::ranges::transform(settings_.classes.eps2, reinterpret_cast<float*>(plan + 1),
                               [&](double eps2) { return ss_tree_eps2(eps2, frame_.per_kpc); });
        const auto convert = SS_SIMD_SELECT(engine_.simd, convert_bodies);
        engine_.threads->for_ranges(count_, 2048, [&](std::size_t begin, std::size_t end, int) {
            convert(bodies + begin, &masses_[begin], static_cast<int>(end - begin), frame_.per_kpc,
                    unsorted_->as<SsPoint>() + begin);
        });
        launched_ = false;
        unsorted_->send();
    }

    SsSurvey survey(const SsPhase* bodies) override {
        launch_build();
        gravity_.survey(only_task);
        const std::vector<SsVoter> voters = gravity_.read_voters(count_);
        check_ranks(0, count_);
        check(!voters.empty() && std::ranges::all_of(voters, [&](const SsVoter& voter) {
            return voter.count > 0 && std::size_t{voter.first} + voter.count <= count_;
        }));
        return survey_of(*engine_.threads, settings_, frame_, voters, order(), bodies);
    }

    Interactions walk(double travel, SsVec3* accelerations) override {
        accelerations_ = accelerations;
        plan_->as<OnlyTask>()->frame.travel = ss_tree_length(travel, frame_.per_kpc);
        if (launched_) plan_->send();
        launch_build();
        walk_began_.emplace();
        gravity_.sum_all(only_task, pacer_.parts(static_cast<double>(count_)));
        whole_->fetch();
        running_ = engine_.gpu->fence();
        return {};
    }

    void sum_neighbours() override {
        if (!walk_began_) {  // else no body has moved since the tree was built
            points_->send();
            gravity_.place_points(only_task);
        }
        gravity_.sum_neighbours(only_task);
        near_->fetch();
        running_ = engine_.gpu->fence();
    }

    [[nodiscard]] bool is_busy() const override { return running_ != nullptr; }

    void wait() override {
        if (running_) std::exchange(running_, nullptr)->wait();
        if (walk_began_) pacer_.observe(static_cast<double>(count_), walk_began_->seconds());
        walk_began_.reset();
    }

    void receive(int first, int count) override {
        check_ranks(first, first + count);
        const float* const x = whole_->as<float>();
        const auto pull = [&, unit = frame_.acceleration](std::size_t at) {
            return ss_acceleration(x[at], unit);
        };
        for (int rank = first; rank < first + count; ++rank) {
            accelerations_[rank] = {pull(rank), pull(count_ + rank), pull(2 * count_ + rank)};
        }
    }

    [[nodiscard]] float* point_columns() override { return points_->as<float>(); }
    [[nodiscard]] const ss_u32* order() const override { return order_->as<ss_u32>(); }
    [[nodiscard]] const float* near_pulls() const override { return near_->as<float>(); }
    [[nodiscard]] const SsFrame& frame() const override { return frame_; }

private:
    /// Not in build(), so that one copy of the plan can carry the walk's travel too.
    void launch_build() {
        if (std::exchange(launched_, true)) return;
        plan_->send();
        gravity_.build(only_task);
        order_->fetch();
    }

    /// The host indexes its own memory with what the device gives.
    void check(bool sound) const {
        if (!sound) throw DeviceError(engine_.description + " returned a damaged tree");
    }

    void check_ranks(std::size_t begin, std::size_t end) const {
        check(*std::max_element(order() + begin, order() + end) < count_);
    }

    cl_util::Engine engine_;
    GravitySettings settings_;
    std::size_t count_;
    std::vector<float> masses_;
    SsFrame frame_{};
    SsVec3* accelerations_ = nullptr;

    GpuGravity gravity_;
    std::unique_ptr<Mirror> plan_;
    std::unique_ptr<Mirror> unsorted_;
    std::unique_ptr<Mirror> points_;
    std::unique_ptr<Mirror> order_;
    std::unique_ptr<Mirror> whole_;
    std::unique_ptr<Mirror> near_;

    Pacer pacer_;
    bool launched_ = false;                    ///< the building of the present tree
    std::optional<Stopwatch> walk_began_;      ///< until the walk is awaited
    std::unique_ptr<cl_util::Fence> running_;  ///< the end of the queued work, likewise
};

}  // namespace

std::unique_ptr<GravityTree> make_gpu_tree(const cl_util::Engine& engine, const GravitySettings& settings,
                                           std::span<const Body> bodies) {
    return std::make_unique<GpuTree>(engine, settings, bodies);
}

}  // namespace starstream::nbody
