#include "cl_util/open_engine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/log.hpp"

namespace starstream::cl_util {
namespace {

void describe_cpu(Engine& engine) {
    const int threads = engine.threads->size();
    engine.description =
        fmt::format("CPU, {}, {} thread{}", simd_name(engine.simd), threads, threads == 1 ? "" : "s");
}

}  // namespace

Engine open_engine(const EngineRequest& request) {
    Engine engine;
    engine.simd = request.simd.value_or(best_simd());
    engine.threads = std::make_shared<ThreadPool>(request.threads > 0 ? request.threads : available_cores());
    engine.launch_seconds = request.launch_seconds;
    describe_cpu(engine);
    if (request.backend != Backend::cpu && !may_fall_back(request)) throw DeviceError("no GPU back end");
    return engine;
}

Engine fall_back_to_cpu(const Engine& failed, std::string_view reason) {
    log::note(fmt::format("Using the CPU: {}", reason));
    Engine engine = failed;
    engine.gpu.reset();
    describe_cpu(engine);
    return engine;
}

}  // namespace starstream::cl_util
