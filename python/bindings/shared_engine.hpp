#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "cl_util/engine.hpp"
#include "cl_util/request.hpp"
#include "common/error.hpp"
#include "common/thread_pool.hpp"
#include "python/bindings/interpreter.hpp"

namespace starstream::python {

/// Python's Engine: threads, and a GPU that is opened on first need and then serves job after job.
class SharedEngine {
public:
    explicit SharedEngine(cl_util::EngineRequest request);

    /// Calls `work` without the GIL, and while no other Python thread uses this engine or its jobs.
    template <typename Work>
    auto alone(const Work& work) {
        return without_gil([&] {
            const std::scoped_lock lock(mutex_);
            reset_floating_point_mode();
            return work();
        });
    }

    [[nodiscard]] const cl_util::Engine& cpu() const { return cpu_; }

    /// The engine for a job that would take one core `core_seconds`.
    [[nodiscard]] cl_util::Engine choose(double core_seconds);

    /// The indices of the GPU that a long job would get and of its usable siblings.
    [[nodiscard]] std::vector<int> gpus() const;

    /// Calls `work` for a `job` that runs on `engine`. If the GPU fails and the back end is `auto`,
    /// both move to the CPU, and `work` is called again.
    template <typename Job, typename Work>
    auto with_fallback(Job& job, cl_util::Engine& engine, const Work& work) {
        try {
            return work();
        } catch (const DeviceError& error) {
            if (!engine.gpu || !may_fall_back(request_)) throw;
            engine = give_up_gpu(error);
        }
        job.use_engine(engine);
        return work();
    }

private:
    [[nodiscard]] cl_util::Engine give_up_gpu(const DeviceError& error);

    cl_util::EngineRequest request_;
    cl_util::Engine cpu_;
    std::optional<cl_util::Engine> opened_;
    /// Recursive, since a signal handler may free one job while another is at work.
    std::recursive_mutex mutex_;
};

}  // namespace starstream::python
