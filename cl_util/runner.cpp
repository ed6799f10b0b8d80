#include "cl_util/runner.hpp"

#include <utility>

#include "cl_util/open_engine.hpp"
#include "cl_util/selection.hpp"
#include "common/floating_point.hpp"
#include "common/log.hpp"

namespace starstream::cl_util {

Runner::Runner(EngineRequest request)
    : request_(std::move(request)),
      cpu_(open_engine({.backend = Backend::cpu, .simd = request_.simd, .threads = request_.threads})) {}

Runner::~Runner() {
    if (opening_.valid()) end_of_set_up_.set_value();
}

void Runner::open_early(std::chrono::milliseconds delay) {
    if (chosen_ || opening_.valid() || request_.backend == Backend::cpu) return;
    end_of_set_up_ = {};
    opening_ = std::async(std::launch::async, [this, delay, ended = end_of_set_up_.get_future()] {
        return ended.wait_for(delay) == std::future_status::timeout ? open(false) : std::nullopt;
    });
}

Engine Runner::start(Job& job) {
    job.check_cpu(cpu_);
    const Workload workload = job.workload();
    Engine engine = choose(workload);
    Failures failures;
    bool for_all_jobs = true;  // a GPU that merely lacks doubles stays the choice for other jobs
    while (engine.gpu) {
        const bool lacks_doubles = workload.doubles != Doubles::optional && !engine.gpu->has_doubles();
        try {
            if (lacks_doubles)
                throw DeviceError(engine.description +
                                  " lacks double precision (FP64), which this job needs");
            job.check_device(engine);
            job.use_engine(engine);
            return engine;
        } catch (const DeviceError& error) {
            failures.devices.push_back(*engine.device);
            failures.reason = error.what();
        }
        engine =
            open_instead(request_, engine, failures,
                         may_fall_back(request_) || (lacks_doubles && workload.doubles == Doubles::or_cpu));
        reset_floating_point_mode();
        for_all_jobs &= !lacks_doubles;
        if (for_all_jobs) chosen_ = engine;
    }
    job.use_engine(engine);
    return engine;
}

Engine Runner::choose(const Workload& workload) {
    if (opening_.valid()) {
        end_of_set_up_.set_value();
        chosen_ = std::exchange(opening_, {}).get();
    }
    if (request_.backend == Backend::cpu) return cpu_;
    if (workload.cpu_only) {
        if (request_.backend != Backend::automatic || request_.assigned)
            log::note("Using the CPU: a GPU cannot run a Lua potential");
        return cpu_;
    }
    if (!chosen_) chosen_ = open(workload.core_seconds / cpu_.threads->size() < gpu_start_up_seconds);
    reset_floating_point_mode();  // a driver built with fast-math changes it as it loads
    return chosen_.value_or(cpu_);
}

std::optional<Engine> Runner::open(bool short_job) const {
    EngineRequest request = request_;
    request.short_job = short_job;
    request.threads = 1;  // the threads that exist already take its place
    Engine engine = open_engine(request);
    if (!engine.gpu && short_job && !engine.fell_back) return std::nullopt;
    if (!engine.gpu) engine.description = cpu_.description;
    engine.threads = cpu_.threads;
    return engine;
}

Engine Runner::give_up_gpu(const DeviceError& error) {
    chosen_ = fall_back_to_cpu(cpu_, error.what());
    return *chosen_;
}

std::vector<int> Runner::gpus() const {
    const Device* chosen = nullptr;
    try {
        chosen = choose_device(request_);
    } catch (const DeviceError&) {
        if (!may_fall_back(request_)) throw;
    }
    if (chosen == nullptr) return {};
    if (request_.device) return {chosen->index};
    const std::vector<Device>& siblings = chosen->backend == Backend::cuda
                                              ? cuda_inventory().devices
                                              : opencl_inventory().platforms.at(chosen->platform).devices;
    std::vector<int> indices;
    for (const Device& device : siblings) {
        if (device.usable() && device.type == chosen->type && device.fp64.empty() == chosen->fp64.empty() &&
            device.integrated == chosen->integrated)
            indices.push_back(device.index);
    }
    return indices;
}

}  // namespace starstream::cl_util
