#include "cl_util/cuda/failure.hpp"
#include "cl_util/devices.hpp"
#include "cl_util/system.hpp"

namespace starstream::cl_util {
namespace {

constexpr int oldest_capability = STARSTREAM_OLDEST_CUDA_CAPABILITY;  // 75 is 7.5

std::string version_name(int version) {
    return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

int attribute(cudaDeviceAttr what, int ordinal) {
    int value = 0;
    return cudaDeviceGetAttribute(&value, what, ordinal) == cudaSuccess ? value : 0;
}

/// Creates no context, which would cost a quarter of a second and some memory on every card.
Device describe_device(int ordinal, int driver_version) {
    Device device;
    device.backend = Backend::cuda;
    device.index = ordinal;
    device.vendor = "NVIDIA";
    device.driver = version_name(driver_version);
    cudaDeviceProp properties{};
    if (const cudaError_t code = cudaGetDeviceProperties(&properties, ordinal); code != cudaSuccess) {
        device.problem = cuda::failure("cudaGetDeviceProperties", code);
        return device;
    }
    device.name = properties.name;
    device.version = fmt::format("compute capability {}.{}", properties.major, properties.minor);
    device.compute_units = properties.multiProcessorCount;
    device.clock_mhz = attribute(cudaDevAttrClockRate, ordinal) / 1000;
    device.integrated = properties.integrated != 0;
    device.global_memory = properties.totalGlobalMem;
    device.local_memory = properties.sharedMemPerBlock;
    device.constant_memory = properties.totalConstMem;
    device.largest_allocation = properties.totalGlobalMem;
    device.work_group_size = properties.maxThreadsPerBlock;
    device.fp64 = "native";
    device.architecture = fmt::format("sm_{}{}", properties.major, properties.minor);
    device.warp_width = properties.warpSize;
    device.cache_size = properties.l2CacheSize;
    device.cache_line = 128;  // CUDA has no query for these three, which all its cards share
    device.alignment = 256;
    device.address_bits = 64;

    if (10 * properties.major + properties.minor < oldest_capability) {
        device.problem = fmt::format("this program's CUDA kernels need compute capability {}.{} or later",
                                     oldest_capability / 10, oldest_capability % 10);
    } else if (attribute(cudaDevAttrComputeMode, ordinal) == cudaComputeModeProhibited) {
        device.problem = "its compute mode is \"prohibited\"";
    }
    return device;
}

std::string why_no_device(cudaError_t code, int driver_version) {
    if (std::string obstacle = nvidia_access_problem(); !obstacle.empty()) return obstacle;
    if (driver_version == 0) return "no NVIDIA driver is installed";
    if (code == cudaErrorInsufficientDriver) {
        return fmt::format("the NVIDIA driver supports {}, and this program needs {}",
                           version_name(driver_version), version_name(CUDART_VERSION / 1000 * 1000));
    }
    if (code == cudaSuccess || code == cudaErrorNoDevice) return "the NVIDIA driver finds no device";
    return cuda::failure("cudaGetDeviceCount", code);
}

CudaInventory take_inventory() {
    int driver_version = 0;
    int count = 0;
    cudaDriverGetVersion(&driver_version);
    const cudaError_t code = cudaGetDeviceCount(&count);
    if (code != cudaSuccess || count == 0) return {{}, why_no_device(code, driver_version)};
    CudaInventory inventory;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        inventory.devices.push_back(describe_device(ordinal, driver_version));
    }
    return inventory;
}

}  // namespace

const CudaInventory& cuda_inventory() {
    static const CudaInventory inventory = take_inventory();
    return inventory;
}

}  // namespace starstream::cl_util
