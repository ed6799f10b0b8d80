#pragma once

#include <memory>
#include <span>

#include "cl_util/gpu.hpp"
#include "nbody/gravity/settings.hpp"

namespace starstream::nbody {

/// What the stepper and the gravity share on a device.
struct GpuBodies {
    int count = 0;
    std::unique_ptr<cl_util::Buffer> positions;      ///< doubles: all x, then all y, then all z
    std::unique_ptr<cl_util::Buffer> magnitude_sum;  ///< of their ss_magnitude, which gravity clears
    std::unique_ptr<cl_util::Buffer> accelerations;  ///< an SsVec3 for each body
};

/// Self-gravity on a GPU. Calls only queue work.
class GpuGravity {
public:
    virtual ~GpuGravity() = default;

    /// Fills the accelerations, with the longest launch cut into `parts`.
    virtual void accelerate(const GpuBodies& bodies, int parts) = 0;
};

[[nodiscard]] std::unique_ptr<GpuGravity> make_gpu_gravity(cl_util::Gpu& gpu, const GravitySettings& settings,
                                                           std::span<const Body> bodies);

/// The work-groups that cover `items`.
[[nodiscard]] constexpr int groups_for(int items, int group_size) {
    return (items + group_size - 1) / group_size;
}

}  // namespace starstream::nbody
