#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cl_util/devices.hpp"
#include "cl_util/engine.hpp"
#include "cl_util/request.hpp"

namespace starstream::cl_util {

/// Chooses a device and opens it, loading only the drivers that the choice needs. If no GPU can be
/// had and may_fall_back(request), it logs one line that says why and returns the CPU; otherwise it
/// throws DeviceError. Throws InputError for a SIMD level that this CPU lacks, a negative thread
/// count, or a STARSTREAM_DEVICE that is no index. The caller logs the engine's description.
[[nodiscard]] Engine open_engine(const EngineRequest& request);

/// Opens `device` of an inventory, with the request's CPU, profiling and launch settings.
[[nodiscard]] Engine open_engine(const EngineRequest& request, const Device& device);

struct Failures {
    std::vector<Device> devices;
    std::string reason;  ///< of the latest
};

/// Gives `engine` the next GPU that opens, and logs why. Those that do not open join `failures`. If none is
/// left, it falls back where the `cpu_will_do`, and otherwise throws DeviceError.
[[nodiscard]] Engine open_instead(const EngineRequest& request, Engine engine, Failures& failures,
                                  bool cpu_will_do);

/// The CPU engine with `failed`'s threads and SIMD level, for a GPU that failed after it was opened.
/// Logs `reason` and the fact of the fallback. Ask may_fall_back() first.
[[nodiscard]] Engine fall_back_to_cpu(const Engine& failed, std::string_view reason);

}  // namespace starstream::cl_util
