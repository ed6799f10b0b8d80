#include "cl_util/devices.hpp"

#include <fmt/core.h>

#include <array>

namespace starstream::cl_util {

std::string_view device_type_name(DeviceType type) {
    constexpr std::array<std::string_view, 4> names = {"GPU", "CPU", "accelerator", "other"};
    return names.at(static_cast<std::size_t>(type));
}

std::string label(const Device& device) {
    if (device.backend == Backend::cuda) return fmt::format("CUDA device {} ({})", device.index, device.name);
    return fmt::format("OpenCL platform {} device {} ({})", device.platform, device.index, device.name);
}

}  // namespace starstream::cl_util
