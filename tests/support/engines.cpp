#include "tests/support/engines.hpp"

#include <algorithm>

#include "cl_util/open_engine.hpp"
#include "common/error.hpp"

namespace starstream::test {
namespace {

using cl_util::Engine;
using Engines = std::vector<Engine>;

// The lists are never destroyed: a driver may be gone by the time that static destructors run.
const Engines* open_cpu_engines() {
    auto* engines = new Engines;
    for (const Simd simd : supported_simd()) {
        for (const int threads : {1, 2, 7}) {
            engines->push_back(
                cl_util::open_engine({.backend = cl_util::Backend::cpu, .simd = simd, .threads = threads}));
        }
    }
    return engines;
}

const Engines* open_device_engines() {
    Engines engines;
    for (const cl_util::Device& device : usable_devices())
        engines.push_back(cl_util::open_engine({}, device));
    return new Engines(std::move(engines));
}

bool has_doubles(const cl_util::Device& device) { return !device.fp64.empty(); }

std::vector<cl_util::Device> devices_where(bool (*wanted)(const cl_util::Device&)) {
    std::vector<cl_util::Device> devices = cl_util::cuda_inventory().devices;
    for (const cl_util::Platform& platform : cl_util::opencl_inventory().platforms) {
        devices.insert(devices.end(), platform.devices.begin(), platform.devices.end());
    }
    std::erase_if(devices,
                  [&](const cl_util::Device& device) { return !device.usable() || !wanted(device); });
    if (devices.empty()) throw DeviceError("the tests need a GPU, or PoCL (the package pocl-opencl-icd)");
    return devices;
}

const Engines* open_nbody_devices() {
    const std::vector<cl_util::Device> devices = devices_where([](const cl_util::Device&) { return true; });
    Engines engines;
    if (std::ranges::any_of(devices, has_doubles)) engines = device_engines();
    for (cl_util::Device device : devices) {
        if (device.backend != cl_util::Backend::opencl) continue;
        device.fp64.clear();
        device.name += ", without doubles";
        engines.push_back(cl_util::open_engine({}, device));
    }
    return new Engines(std::move(engines));
}

const Engines* join(const Engines& first, const Engines& second) {
    auto* engines = new Engines(first);
    engines->insert(engines->end(), second.begin(), second.end());
    return engines;
}

}  // namespace

std::vector<cl_util::Device> usable_devices() { return devices_where(has_doubles); }

const Engine& scalar_engine() { return cpu_engines().front(); }

const Engines& cpu_engines() {
    static const Engines* const engines = open_cpu_engines();
    return *engines;
}

const Engines& device_engines() {
    static const Engines* const engines = open_device_engines();
    return *engines;
}

const Engines& all_engines() {
    static const Engines* const engines = join(cpu_engines(), device_engines());
    return *engines;
}

const Engines& nbody_devices() {
    static const Engines* const engines = open_nbody_devices();
    return *engines;
}

const Engines& nbody_engines() {
    static const Engines* const engines = join(cpu_engines(), nbody_devices());
    return *engines;
}

}  // namespace starstream::test
