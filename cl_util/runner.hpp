#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <vector>

#include "cl_util/job.hpp"
#include "cl_util/request.hpp"
#include "common/error.hpp"

namespace starstream::cl_util {

/// Chooses a device for each job, tests it, and falls back to the CPU, for the program and Python
/// alike. A GPU is opened on first need and then serves job after job. One thread at a time may use it.
class Runner {
public:
    /// Starts the CPU's threads, and touches no driver.
    explicit Runner(EngineRequest request);
    ~Runner();
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;

    [[nodiscard]] const Engine& cpu() const { return cpu_; }

    /// Opens a GPU on another thread, which hides its driver's start-up behind a job's set-up. If
    /// start() comes within `delay`, no driver has been touched.
    void open_early(std::chrono::milliseconds delay);

    /// Puts `job` on the first GPU or driver that passes the job's own test, or else on the CPU, and returns
    /// that engine. Throws DeviceError if a named back end cannot run.
    [[nodiscard]] Engine start(Job& job);

    /// Calls `work` for a job that is on `engine`. If a GPU fails and the CPU may take over, the
    /// job and `engine` move there, and `work` is called again.
    template <typename Work>
    auto with_fallback(Job& job, Engine& engine, const Work& work) {
        try {
            return work();
        } catch (const DeviceError& error) {
            if (!engine.gpu || !may_fall_back(request_)) throw;
            engine = give_up_gpu(error);
        }
        job.use_engine(engine);
        return work();
    }

    /// The indices of the GPU that a long job would get, and of its usable siblings.
    [[nodiscard]] std::vector<int> gpus() const;

private:
    [[nodiscard]] Engine choose(const Workload& workload);
    /// Empty if a short job is no reason to look for a GPU.
    [[nodiscard]] std::optional<Engine> open(bool short_job) const;
    [[nodiscard]] Engine give_up_gpu(const DeviceError& error);

    EngineRequest request_;
    Engine cpu_;
    std::optional<Engine> chosen_;
    std::promise<void> end_of_set_up_;
    std::future<std::optional<Engine>> opening_;
};

}  // namespace starstream::cl_util
