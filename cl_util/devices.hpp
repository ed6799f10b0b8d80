// Descriptions of the hardware, as plain data. No function here throws for a missing or broken driver.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cl_util/request.hpp"

namespace starstream::cl_util {

enum class DeviceType { gpu, cpu, accelerator, other };

[[nodiscard]] std::string_view device_type_name(DeviceType type);

/// A CUDA or OpenCL device. Sizes are in bytes, and 0 or "" where the driver does not say.
struct Device {
    Backend backend = Backend::opencl;
    int platform = 0;  ///< OpenCL only
    int index = 0;     ///< in its platform, or the CUDA ordinal
    DeviceType type = DeviceType::gpu;
    std::string name;
    std::string vendor;
    std::string driver;
    std::string version;  ///< of OpenCL, or the compute capability
    int compute_units = 0;
    int clock_mhz = 0;
    bool integrated = false;  ///< shares the host's memory
    std::uint64_t global_memory = 0;
    std::uint64_t local_memory = 0;
    std::uint64_t constant_memory = 0;
    std::uint64_t largest_allocation = 0;
    std::uint64_t work_group_size = 0;
    std::string fp64;  ///< "cl_khr_fp64", "cl_amd_fp64" or "native"; empty without double precision

    std::string architecture;
    int warp_width = 0;
    std::uint64_t cache_size = 0;
    std::uint64_t cache_line = 0;
    std::uint64_t alignment = 0;
    int address_bits = 0;
    std::vector<std::string> extensions;
    std::optional<std::uint32_t> pci_address;  ///< the bus, the device and the function, a byte each

    std::string problem;  ///< why the device cannot be used; empty if it can

    [[nodiscard]] bool usable() const { return problem.empty(); }
};

struct Platform {
    std::string name;
    std::string vendor;
    std::string version;
    std::string profile;
    std::vector<Device> devices;
    std::string problem;  ///< why there is no device
};

struct CudaInventory {
    std::vector<Device> devices;
    std::string problem;  ///< why there is no device
};

struct OpenClInventory {
    std::vector<Platform> platforms;
    std::string problem;  ///< why there is no platform
};

/// Each loads its driver on the first call, which can take a second.
[[nodiscard]] const CudaInventory& cuda_inventory();
[[nodiscard]] const OpenClInventory& opencl_inventory();

/// The processor's model, such as "AMD EPYC 9654".
[[nodiscard]] std::string cpu_name();

/// The device as the flags address it, with its name: "CUDA device 0 (NVIDIA H100)".
[[nodiscard]] std::string label(const Device& device);

}  // namespace starstream::cl_util
