#pragma once

#include <future>

#include "checkpoint/job.hpp"
#include "cl_util/engine.hpp"
#include "cl_util/request.hpp"

namespace starstream::app {

/// Turns a request into the engine that a job runs on.
class DeviceChoice {
public:
    /// Starts the CPU's threads, and touches no driver.
    explicit DeviceChoice(cl_util::EngineRequest request);

    [[nodiscard]] const cl_util::Engine& cpu() const { return cpu_; }
    [[nodiscard]] bool may_fall_back() const { return cl_util::may_fall_back(request_); }

    /// Starts what open() would do on another thread.
    void open_early(const checkpoint::Workload& workload);

    /// A GPU that is not yet tested, or the CPU. Throws DeviceError if a named back end cannot run.
    [[nodiscard]] cl_util::Engine open(const checkpoint::Workload& workload);

private:
    [[nodiscard]] cl_util::Engine open_now(const checkpoint::Workload& workload) const;

    cl_util::EngineRequest request_;
    cl_util::Engine cpu_;
    bool asked_ = false;  ///< a device is opened once
    std::future<cl_util::Engine> opening_;
};

}  // namespace starstream::app
