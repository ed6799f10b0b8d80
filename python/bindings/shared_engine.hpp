#pragma once

#include <mutex>
#include <utility>

#include "cl_util/runner.hpp"
#include "common/floating_point.hpp"
#include "common/thread_pool.hpp"
#include "python/bindings/interpreter.hpp"

namespace starstream::python {

/// Python's Engine: a Runner that several Python threads may share.
class SharedEngine {
public:
    explicit SharedEngine(cl_util::EngineRequest request) : runner_(std::move(request)) {}

    /// Calls `work` without the GIL, and while no other Python thread uses this engine or its jobs.
    template <typename Work>
    auto alone(const Work& work) {
        return without_gil([&] {
            const std::scoped_lock lock(mutex_);
            reset_floating_point_mode();
            return work();
        });
    }

    [[nodiscard]] const cl_util::Engine& cpu() const { return runner_.cpu(); }

    /// Use it only within alone().
    [[nodiscard]] cl_util::Runner& runner() { return runner_; }

private:
    cl_util::Runner runner_;
    /// Recursive, since a signal handler may free one job while another is at work.
    std::recursive_mutex mutex_;
};

}  // namespace starstream::python
