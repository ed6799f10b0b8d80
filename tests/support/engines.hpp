// The engines that a test of "the same bits" runs on. Every test program links this. Use
// SCOPED_TRACE(engine.description) in a loop over them.
#pragma once

#include <vector>

#include "cl_util/devices.hpp"
#include "cl_util/engine.hpp"

namespace starstream::test {

/// One thread and no vector instructions.
[[nodiscard]] const cl_util::Engine& scalar_engine();

/// Each SIMD level of this CPU with 1, 2 and 7 threads.
[[nodiscard]] const std::vector<cl_util::Engine>& cpu_engines();

/// Each usable CUDA and OpenCL device with double precision: PoCL, and any real GPU. Throws if there is none,
/// so that no test passes by running on nothing.
[[nodiscard]] std::vector<cl_util::Device> usable_devices();

/// An engine for each of usable_devices(). They are opened once and keep their built kernels.
[[nodiscard]] const std::vector<cl_util::Engine>& device_engines();

/// cpu_engines(), then device_engines().
[[nodiscard]] const std::vector<cl_util::Engine>& all_engines();

/// device_engines(), then each usable OpenCL device as if it had no double precision.
[[nodiscard]] const std::vector<cl_util::Engine>& nbody_devices();

/// cpu_engines(), then nbody_devices().
[[nodiscard]] const std::vector<cl_util::Engine>& nbody_engines();

}  // namespace starstream::test
