#include "python/bindings/shared_engine.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "common/floating_point.hpp"
#include "common/text_input.hpp"
#include "python/bindings/bindings.hpp"

namespace starstream::python {

using cl_util::Backend;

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
        .def("gpus", [](SharedEngine& self) { return self.alone([&] { return self.runner().gpus(); }); });
    module.def("available_cores", available_cores);
}

}  // namespace starstream::python
