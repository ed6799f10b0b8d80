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
    engine.device = std::make_shared<Device>(device);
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

EngineRequest with_default_device(EngineRequest request) {
    const bool free_choice = request.backend != Backend::cpu && !request.under_boinc && !request.assigned;
    if (free_choice && !request.device) request.device = device_from_environment();
    return request;
}

}  // namespace

Engine open_engine(const EngineRequest& request) {
    Engine engine = cpu_engine(request);
    const Device* device = nullptr;
    try {
        device = choose_device(with_default_device(request));
        if (device != nullptr) open_gpu(engine, *device, request.profiling);
        return engine;
    } catch (const DeviceError& error) {
        Failures failures = {{}, error.what()};
        if (device != nullptr) failures.devices.push_back(*device);
        return open_instead(request, engine, failures, may_fall_back(request));
    }
}

Engine open_instead(const EngineRequest& request, Engine engine, Failures& failures, bool cpu_will_do) {
    while (!failures.devices.empty()) {
        const std::optional<Device> next = choose_instead(with_default_device(request), failures.devices);
        if (!next) break;
        log::note(fmt::format("Trying {}: {}", label(*next), failures.reason));
        try {
            open_gpu(engine, *next, request.profiling);
            return engine;
        } catch (const DeviceError& error) {
            failures.devices.push_back(*next);
            failures.reason = error.what();
        }
    }
    if (!cpu_will_do) throw DeviceError(failures.reason);
    return fall_back_to_cpu(engine, failures.reason);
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
    engine.device.reset();
    engine.fell_back = true;
    describe_cpu(engine);
    return engine;
}

}  // namespace starstream::cl_util
