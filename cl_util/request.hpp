// What a user or BOINC asks of the hardware. docs/devices.md has the rules that turn it into a device.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/simd.hpp"

namespace starstream::cl_util {

enum class Backend { automatic, cpu, cuda, opencl };

/// "auto", "cpu", "cuda" or "opencl".
[[nodiscard]] std::optional<Backend> parse_backend(std::string_view name);

/// The GPU that a BOINC client gave a task.
struct AssignedGpu {
    std::string type;       ///< gpu_type: "NVIDIA", "ATI", "intel_gpu", or an OpenCL vendor string
    int cuda_ordinal = -1;  ///< gpu_device_num
    int opencl_index = -1;  ///< gpu_opencl_dev_index: among the GPUs of one platform
};

struct EngineRequest {
    Backend backend = Backend::automatic;
    std::optional<int> platform{};  ///< an OpenCL platform's index
    std::string vendor{};           ///< part of an OpenCL platform's vendor or name, in any case
    /// In that platform, or the CUDA ordinal. open_engine() defaults it to STARSTREAM_DEVICE.
    std::optional<int> device{};
    std::optional<Simd> simd{};  ///< the best that the CPU has by default
    int threads = 0;             ///< 0 is every available core
    bool profiling = false;
    double launch_seconds = 1.0 / 60.0;  ///< see Engine

    /// The CPU would finish the job within gpu_start_up_seconds. `auto` then touches no driver,
    /// unless a platform or device is named or assigned.
    bool short_job = false;

    /// A task of a BOINC client uses its assigned GPU or none, whatever platform and device say.
    bool under_boinc = false;
    std::optional<AssignedGpu> assigned{};
};

/// About how long it takes to load a driver, open a GPU and test it.
inline constexpr double gpu_start_up_seconds = 1.0;

/// Whether the CPU takes over from a GPU that fails: under `auto`, and under BOINC. Otherwise the
/// user named a back end, and its failure is an error.
[[nodiscard]] bool may_fall_back(const EngineRequest& request);

}  // namespace starstream::cl_util
