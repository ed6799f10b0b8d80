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

bool DeviceChoice::names_gpu() const {
    if (request_.backend == Backend::cpu) return false;
    return request_.backend != Backend::automatic || request_.assigned || request_.device ||
           request_.platform;
}

void DeviceChoice::open_early() {
    if (names_gpu()) opening_ = std::async(std::launch::async, [this] { return open_now(false); });
}

Engine DeviceChoice::open(const checkpoint::Workload& workload) {
    if (workload.cpu_only && names_gpu()) log::note("Using the CPU: a GPU cannot run a Lua potential");
    if (workload.cpu_only || request_.backend == Backend::cpu) return cpu_;
    const bool short_job = workload.core_seconds / cpu_.threads->size() < cl_util::gpu_start_up_seconds;
    Engine engine = opening_.valid() ? opening_.get() : open_now(short_job);
    reset_floating_point_mode();
    return engine;
}

Engine DeviceChoice::open_now(bool short_job) const {
    cl_util::EngineRequest request = request_;
    request.short_job = short_job;
    request.threads = 1;  // the threads that exist already take its place
    Engine engine = cl_util::open_engine(request);
    if (!engine.gpu) return cpu_;
    engine.threads = cpu_.threads;
    return engine;
}

}  // namespace starstream::app
