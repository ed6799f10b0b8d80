#include "python/bindings/shared_engine.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "cl_util/open_engine.hpp"
#include "cl_util/selection.hpp"
#include "common/text_input.hpp"
#include "python/bindings/bindings.hpp"

namespace starstream::python {

using cl_util::Backend;

SharedEngine::SharedEngine(cl_util::EngineRequest request)
    : request_(std::move(request)),
      cpu_(cl_util::open_engine(
          {.backend = Backend::cpu, .simd = request_.simd, .threads = request_.threads})) {}

cl_util::Engine SharedEngine::choose(double core_seconds) {
    if (opened_) return *opened_;
    cl_util::EngineRequest request = request_;
    request.short_job = core_seconds / cpu_.threads->size() < cl_util::gpu_start_up_seconds;
    request.threads = 1;  // cpu_'s take its place
    cl_util::Engine engine = cl_util::open_engine(request);
    reset_floating_point_mode();
    engine.threads = cpu_.threads;
    if (engine.gpu) {
        opened_ = engine;
    } else if (!request.short_job) {
        opened_ = cpu_;
    }
    return opened_.value_or(cpu_);
}

std::vector<int> SharedEngine::gpus() const {
    const cl_util::Device* chosen = nullptr;
    try {
        chosen = choose_device(request_);
    } catch (const DeviceError&) {
        if (!may_fall_back(request_)) throw;
    }
    if (chosen == nullptr) return {};
    if (request_.device) return {chosen->index};
    std::vector<int> indices;
    for (const cl_util::Device& device :
         chosen->backend == Backend::cuda
             ? cl_util::cuda_inventory().devices
             : cl_util::opencl_inventory().platforms.at(chosen->platform).devices) {
        if (device.usable() && device.type == chosen->type && device.integrated == chosen->integrated)
            indices.push_back(device.index);
    }
    return indices;
}

cl_util::Engine SharedEngine::give_up_gpu(const DeviceError& error) {
    opened_ = cl_util::fall_back_to_cpu(cpu_, error.what());
    return *opened_;
}

void bind_engine(nb::module_& module) {
    const auto init = [](SharedEngine* self, const std::string& backend, std::optional<int> device,
                         std::optional<int> platform, int threads, const std::string& simd) {
        const std::optional<Backend> chosen = cl_util::parse_backend(backend);
        if (!chosen) throw InputError("the back end is auto, cpu, cuda or opencl, not " + quote(backend));
        const std::optional<Simd> level = parse_simd(simd);
        if (!level && simd != "auto")
            throw InputError("the SIMD level is auto, scalar, avx2, avx512 or neon, not " + quote(simd));
        new (self) SharedEngine(
            {.backend = *chosen, .platform = platform, .device = device, .simd = level, .threads = threads});
    };
    nb::class_<SharedEngine>(module, "Engine")
        .def("__init__", init, nb::arg("backend"), nb::arg("device").none(), nb::arg("platform").none(),
             nb::arg("threads"), nb::arg("simd"))
        .def("gpus", [](SharedEngine& self) { return self.alone([&] { return self.gpus(); }); });
    module.def("available_cores", available_cores);
}

}  // namespace starstream::python
