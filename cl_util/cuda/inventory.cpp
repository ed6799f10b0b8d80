#include <fmt/core.h>

#include <array>

#include "cl_util/cuda/api.hpp"
#include "cl_util/devices.hpp"
#include "cl_util/system.hpp"
#include "common/error.hpp"

namespace starstream::cl_util {
namespace {

using cuda::api;

constexpr int oldest_capability = STARSTREAM_OLDEST_CUDA_CAPABILITY;  // 75 is 7.5

/// Creates no context, which would cost a quarter of a second and some memory on every card.
Device describe_device(int ordinal) {
    Device device;
    device.backend = Backend::cuda;
    device.index = ordinal;
    device.vendor = "NVIDIA";
    device.driver = cuda::driver_name();
    CUdevice handle = 0;
    if (const CUresult code = api().cuDeviceGet(&handle, ordinal); code != CUDA_SUCCESS) {
        device.problem = cuda::failure("cuDeviceGet", code);
        return device;
    }
    const auto attribute = [handle](CUdevice_attribute what) {
        int value = 0;
        return api().cuDeviceGetAttribute(&value, what, handle) == CUDA_SUCCESS ? value : 0;
    };
    std::array<char, 256> name{};
    api().cuDeviceGetName(name.data(), name.size() - 1, handle);
    std::size_t memory = 0;
    api().cuDeviceTotalMem(&memory, handle);
    const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

    device.name = name.data();
    device.version = fmt::format("compute capability {}.{}", major, minor);
    device.compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    device.clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
    device.integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
    device.global_memory = memory;
    device.local_memory = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    device.constant_memory = attribute(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
    device.largest_allocation = memory;
    device.work_group_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    device.fp64 = "native";
    device.architecture = fmt::format("sm_{}{}", major, minor);
    device.warp_width = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    device.cache_size = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    device.cache_line = 128;  // CUDA has no query for these three, which all its cards share
    device.alignment = 256;
    device.address_bits = 64;

    if (10 * major + minor < oldest_capability) {
        device.problem = fmt::format("this program's CUDA kernels need compute capability {}.{} or later",
                                     oldest_capability / 10, oldest_capability % 10);
    } else if (attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED) {
        device.problem = "its compute mode is \"prohibited\"";
    }
    return device;
}

/// Throws DeviceError in place of 0.
int count_devices() {
    int count = 0;
    const CUresult code = api().cuInit(0);
    if (code != CUDA_SUCCESS && code != CUDA_ERROR_NO_DEVICE)
        throw DeviceError(cuda::failure("cuInit", code));
    if (code != CUDA_SUCCESS || api().cuDeviceGetCount(&count) != CUDA_SUCCESS || count == 0)
        throw DeviceError("the NVIDIA driver finds no device");
    return count;
}

CudaInventory take_inventory() {
    CudaInventory inventory;
    try {
        const int count = count_devices();
        for (int ordinal = 0; ordinal < count; ++ordinal)
            inventory.devices.push_back(describe_device(ordinal));
    } catch (const DeviceError& error) {
        inventory.problem = nvidia_access_problem();
        if (inventory.problem.empty()) inventory.problem = error.what();
    }
    return inventory;
}

}  // namespace

const CudaInventory& cuda_inventory() {
    static const CudaInventory inventory = take_inventory();
    return inventory;
}

}  // namespace starstream::cl_util
