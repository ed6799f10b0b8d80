#include "cl_util/open_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "cl_util/driver.hpp"
#include "cl_util/selection.hpp"
#include "common/error.hpp"
#include "common/log.hpp"

namespace starstream::cl_util {
namespace {

void describe_cpu(Engine& engine) {
    const int threads = engine.threads->size();
    engine.description =
        fmt::format("CPU, {}, {} thread{}", simd_name(engine.simd), threads, threads == 1 ? "" : "s");
}

Simd checked_simd(std::optional<Simd> wanted) {
    if (!wanted) return best_simd();
    std::string names;
    for (const Simd level : supported_simd()) {
        if (level == *wanted) return level;
        names += fmt::format("{}{}", names.empty() ? "" : ", ", simd_name(level));
    }
    throw InputError(fmt::format("this CPU lacks the SIMD level {}; it has {}", simd_name(*wanted), names));
}

Engine cpu_engine(const EngineRequest& request) {
    if (request.threads < 0)
        throw InputError(fmt::format("a thread count of {} is negative", request.threads));
    Engine engine;
    engine.simd = checked_simd(request.simd);
    engine.threads = std::make_shared<ThreadPool>(request.threads > 0 ? request.threads : available_cores());
    engine.launch_seconds = request.launch_seconds;
    describe_cpu(engine);
    return engine;
}

void open_gpu(Engine& engine, const Device& device, bool profiling) {
    engine.gpu =
        device.backend == Backend::cuda ? open_cuda(device, profiling) : open_opencl(device, profiling);
    engine.description = label(device);
}

std::optional<int> device_from_environment() {
    const char* const value = std::getenv("STARSTREAM_DEVICE");
    const std::string_view text = value != nullptr ? value : "";
    if (text.empty()) return std::nullopt;
    int index = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    if (error != std::errc() || end != text.data() + text.size() || index < 0) {
        throw InputError(fmt::format("STARSTREAM_DEVICE is \"{}\", which is not a device's index", text));
    }
    return index;
}

}  // namespace

Engine open_engine(const EngineRequest& request) {
    Engine engine = cpu_engine(request);
    EngineRequest whole = request;
    const bool free_choice = request.backend != Backend::cpu && !request.under_boinc && !request.assigned;
    if (free_choice && !request.device) whole.device = device_from_environment();
    try {
        if (const Device* device = choose_device(whole)) open_gpu(engine, *device, request.profiling);
    } catch (const DeviceError& error) {
        if (!may_fall_back(request)) throw;
        return fall_back_to_cpu(engine, error.what());
    }
    return engine;
}

Engine open_engine(const EngineRequest& request, const Device& device) {
    Engine engine = cpu_engine(request);
    open_gpu(engine, device, request.profiling);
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
