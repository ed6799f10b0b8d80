#include "app/device_choice.hpp"

#include <utility>

#include "cl_util/open_engine.hpp"
#include "common/log.hpp"

namespace starstream::app {

using cl_util::Backend;
using cl_util::Engine;

DeviceChoice::DeviceChoice(cl_util::EngineRequest request)
    : request_(std::move(request)),
      cpu_(cl_util::open_engine(
          {.backend = Backend::cpu, .simd = request_.simd, .threads = request_.threads})) {}

void DeviceChoice::open_early(const checkpoint::Workload& workload) {
    if (std::exchange(asked_, true) || request_.backend == Backend::cpu) return;
    opening_ = std::async(std::launch::async, [this, workload] { return open_now(workload); });
}

Engine DeviceChoice::open(const checkpoint::Workload& workload) {
    asked_ = true;
    Engine engine = opening_.valid() ? opening_.get() : open_now(workload);
    reset_floating_point_mode();
    return workload.cpu_only ? cpu_ : engine;
}

Engine DeviceChoice::open_now(const checkpoint::Workload& workload) const {
    if (request_.backend == Backend::cpu) return cpu_;
    if (workload.cpu_only) {
        if (request_.backend != Backend::automatic || request_.assigned) {
            log::note("Using the CPU: a GPU cannot run a Lua potential");
        }
        return cpu_;
    }
    cl_util::EngineRequest request = request_;
    request.short_job = workload.core_seconds / cpu_.threads->size() < cl_util::gpu_start_up_seconds;
    request.threads = 1;  // the threads that exist already take its place
    Engine engine = cl_util::open_engine(request);
    if (!engine.gpu) return cpu_;
    engine.threads = cpu_.threads;
    return engine;
}

}  // namespace starstream::app
