// The rules that turn a request into a device. docs/devices.md states them for users.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "cl_util/devices.hpp"
#include "cl_util/request.hpp"

namespace starstream::cl_util {

/// The machine's devices. Asking loads a driver, so the rules ask only for what they need.
struct Hardware {
    std::function<const CudaInventory&()> cuda = cuda_inventory;
    std::function<const OpenClInventory&()> opencl = opencl_inventory;
};

/// A usable device of `hardware`, or null if the request is best served by the CPU. Throws DeviceError,
/// saying why, if a GPU is wanted and none can be had. Logs a warning for a flag that has no effect.
[[nodiscard]] const Device* choose_device(const EngineRequest& request, const Hardware& hardware = {});

/// The GPU to try next, once those that the request led to have `failed`. If the request names a device or is
/// assigned one, that is the same card under another driver.
[[nodiscard]] std::optional<Device> choose_instead(const EngineRequest& request,
                                                   std::span<const Device> failed,
                                                   const Hardware& hardware = {});

}  // namespace starstream::cl_util
