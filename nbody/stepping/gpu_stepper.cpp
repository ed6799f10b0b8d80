#include <algorithm>
#include <chrono>
#include <utility>

#include "nbody/gravity/gpu/gravity.hpp"
#include "nbody/gravity/gpu/launch_shapes.h"
#include "nbody/stepping/leapfrog.hpp"
#include "nbody/stepping/pacer.hpp"

namespace starstream::kernels {
const cl_util::KernelSource& stepping();
}

namespace starstream::nbody {
namespace {

using Clock = std::chrono::steady_clock;

/// A step's time on an entry-level GPU.
double cautious_step_seconds(const GravitySettings& gravity, double bodies) {
    return 1e-4 + (gravity.direct ? bodies * bodies * 1e-9 : bodies * 2e-7);
}

class GpuLeapfrog final : public Leapfrog {
public:
    GpuLeapfrog(const cl_util::Engine& engine, const Start& start)
        : Leapfrog(engine, start),
          gpu_(*engine_.gpu),
          move_bodies_(gpu_.kernel(kernels::stepping(), "move_bodies")),
          bodies_{count_, gpu_.upload(columns_.positions), gpu_.upload(std::vector<ss_u32>(1)),
                  gpu_.allocate(sizeof(Vec3) * count_)},
          velocities_(gpu_.upload(columns_.velocities)),
          field_(gpu_.upload(schedule_.field().constants())),
          last_step_(start.dynamics.steps),
          self_gravity_(make_gpu_gravity(gpu_, gravity_, start.bodies)),
          pacer_(engine_.launch_seconds, cautious_step_seconds(gravity_, count_)) {}

    // One batch runs while the next is queued, so the device never waits for the host.
    void advance(std::int64_t steps) override {
        for (std::int64_t i = 0; i < steps; ++i) {
            if (queued_.steps == 0) queued_.start = Clock::now();
            step();
            if (++queued_.steps >= pacer_.batch()) rotate();
        }
    }

    void wait() override {
        gpu_.finish();
        if (queued_.steps > 0) observe(queued_);
        forget_batches();
    }

    std::vector<cl_util::KernelTime> take_profile() override { return gpu_.take_profile(); }

private:
    struct Batch {
        int steps = 0;
        Clock::time_point start;
        std::unique_ptr<cl_util::Fence> fence;
    };

    void rotate() {
        queued_.fence = gpu_.fence();
        if (running_.fence) {
            const std::chrono::duration<double> slack(pacer_.slack_seconds(queued_.steps));
            running_.fence->wait(std::chrono::duration_cast<std::chrono::nanoseconds>(slack));
            observe(running_);
        }
        running_ = std::exchange(queued_, {});
    }

    void observe(const Batch& batch) {
        pacer_.observe(batch.steps, std::chrono::duration<double>(Clock::now() - batch.start).count());
    }

    /// For when all is done: the time until the next step is the host's.
    void forget_batches() {
        queued_ = {};
        running_ = {};
    }

    /// Where this step's motion is. An upload waits for the device, so it brings that of many steps.
    int motion_offset() {
        if (!motions_ || (motion_stride_ > 0 && steps_done_ > last_motion_)) {
            const bool moves = schedule_.field().moves();
            first_motion_ = steps_done_;
            last_motion_ = moves ? std::clamp(last_step_, steps_done_, steps_done_ + 255) : steps_done_;
            std::vector<double> motions;
            for (std::int64_t n = first_motion_; n <= last_motion_; ++n) {
                const Motion motion = schedule_.after(n);
                motion_stride_ = moves ? std::ssize(motion) : 0;
                motions.insert(motions.end(), motion.begin(), motion.end());
            }
            motions_ = gpu_.upload(motions);
        }
        return static_cast<int>((steps_done_ - first_motion_) * motion_stride_);
    }

    void move(const SsMove& move) override {
        const int offset = motion_offset();
        gpu_.launch(move_bodies_, groups_for(count_, SS_BLOCK_SIZE), SS_BLOCK_SIZE,
                    {count_, move, gravity_.least_softening, field_, motions_, offset, bodies_.accelerations,
                     bodies_.positions, velocities_, bodies_.magnitude_sum});
    }

    void compute_gravity() override { self_gravity_->accelerate(bodies_, pacer_.parts()); }

    void fetch() override {
        const std::size_t bytes = sizeof(double) * columns_.positions.size();
        gpu_.read(*bodies_.positions, columns_.positions.data(), bytes);
        gpu_.read(*velocities_, columns_.velocities.data(), bytes);
        forget_batches();
    }

    cl_util::Gpu& gpu_;
    cl_util::Kernel& move_bodies_;
    GpuBodies bodies_;
    std::unique_ptr<cl_util::Buffer> velocities_;
    std::unique_ptr<cl_util::Buffer> field_;
    std::int64_t last_step_;
    std::unique_ptr<cl_util::Buffer> motions_;  ///< of the steps from first_motion_ to last_motion_
    std::int64_t first_motion_ = 0;
    std::int64_t last_motion_ = -1;
    std::int64_t motion_stride_ = 0;
    std::unique_ptr<GpuGravity> self_gravity_;
    Pacer pacer_;
    Batch queued_;
    Batch running_;
};

}  // namespace

std::unique_ptr<Leapfrog> make_gpu_leapfrog(const cl_util::Engine& engine, const Start& start) {
    return std::make_unique<GpuLeapfrog>(engine, start);
}

}  // namespace starstream::nbody
