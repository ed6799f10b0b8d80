#pragma once

#include <memory>
#include <string>

#include "cl_util/devices.hpp"
#include "cl_util/gpu.hpp"
#include "common/simd.hpp"
#include "common/thread_pool.hpp"

namespace starstream::cl_util {

/// Where a job computes. No field changes a result.
struct Engine {
    std::shared_ptr<ThreadPool> threads;  ///< never null: a GPU job has host work too
    Simd simd = Simd::scalar;
    std::shared_ptr<Gpu> gpu;  ///< null on the CPU path
    std::string description;   ///< the back end and the device, in one line

    /// The longest that one launch should last, so that a desktop stays usable. 0 is no limit.
    double launch_seconds = 1.0 / 60.0;

    std::shared_ptr<const Device> device{};  ///< that `gpu` drives
    bool fell_back = false;                  ///< the CPU stands in for a GPU that was wanted
};

}  // namespace starstream::cl_util
