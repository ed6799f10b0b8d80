#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "cl_util/opencl/api.hpp"
#include "cl_util/system.hpp"
#include "common/error.hpp"
#include "common/floating_point.hpp"
#include "common/thread_pool.hpp"

#include <CL/cl_ext.h>  // after api.hpp, which sets the version

namespace starstream::cl_util {
namespace opencl {
namespace {

constexpr std::uint64_t needed_group_size = 256;

/// Zero if the driver does not say.
template <typename T>
T number(cl_device_id id, cl_device_info what) {
    T value{};
    return api().clGetDeviceInfo(id, what, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

int count(cl_device_id id, cl_device_info what) { return static_cast<int>(number<cl_uint>(id, what)); }

std::string text(cl_device_id id, cl_device_info what) { return query_text(api().clGetDeviceInfo, id, what); }

bool has(const Device& device, std::string_view extension) {
    return std::find(device.extensions.begin(), device.extensions.end(), extension) !=
           device.extensions.end();
}

DeviceType type_of(cl_device_id id) {
    const auto type = number<cl_device_type>(id, CL_DEVICE_TYPE);
    if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
    if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
    return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? DeviceType::accelerator : DeviceType::other;
}

/// What a driver claims of its arithmetic proves little, so that is left to each job's self-test.
std::string problem_of(cl_device_id id, const Device& device) {
    if (count(id, CL_DEVICE_AVAILABLE) == 0) return "the driver says that it is not available";
    if (count(id, CL_DEVICE_COMPILER_AVAILABLE) == 0) return "its driver has no compiler";
    if (device.version.starts_with("OpenCL 1.0") || device.version.starts_with("OpenCL 1.1")) {
        return "it lacks OpenCL 1.2";
    }
    if (count(id, CL_DEVICE_ENDIAN_LITTLE) == 0) return "it is big-endian";
    if (device.work_group_size < needed_group_size) {
        return fmt::format("its work-groups hold fewer than {} items", needed_group_size);
    }
    return {};
}

void describe_architecture(cl_device_id id, Device& device) {
    if (has(device, "cl_nv_device_attribute_query")) {
        device.architecture = fmt::format("sm_{}{}", count(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                                          count(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
        device.warp_width = count(id, CL_DEVICE_WARP_SIZE_NV);
    } else if (has(device, "cl_amd_device_attribute_query")) {
        device.warp_width = count(id, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
        // AMD's drivers give the chip as the name, and the card's name apart.
        device.architecture = device.name;
        const std::string board = text(id, CL_DEVICE_BOARD_NAME_AMD);
        if (!board.empty()) device.name = board;
    }
}

std::optional<std::uint32_t> pci_address(cl_device_id id, const Device& device) {
    if (has(device, "cl_khr_pci_bus_info")) {
        const auto [domain, bus, slot, function] =
            number<std::array<cl_uint, 4>>(id, CL_DEVICE_PCI_BUS_INFO_KHR);
        if ((bus | slot) != 0) return bus << 16 | slot << 8 | function;
    } else if (has(device, "cl_amd_device_attribute_query")) {
        constexpr cl_device_info topology = 0x4037;  // whose first word is 1 for PCI Express
        const auto bytes = number<std::array<cl_uchar, 24>>(id, topology);
        if (bytes[0] == 1) return bytes[21] << 16 | bytes[22] << 8 | bytes[23];
    }
    return std::nullopt;
}

Device describe_device(cl_device_id id) {
    Device device;
    device.type = type_of(id);
    device.name = text(id, CL_DEVICE_NAME);
    device.vendor = text(id, CL_DEVICE_VENDOR);
    device.driver = text(id, CL_DRIVER_VERSION);
    device.version = text(id, CL_DEVICE_VERSION);
    device.compute_units = count(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    device.clock_mhz = count(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    device.integrated = count(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    device.global_memory = number<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    device.local_memory = number<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
    device.constant_memory = number<cl_ulong>(id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    device.largest_allocation = number<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device.work_group_size = number<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    device.cache_size = number<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    device.cache_line = number<cl_uint>(id, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
    device.alignment = number<cl_uint>(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    device.address_bits = count(id, CL_DEVICE_ADDRESS_BITS);

    std::istringstream extensions(text(id, CL_DEVICE_EXTENSIONS));
    for (std::string name; extensions >> name;) device.extensions.push_back(name);
    for (const char* name : {"cl_amd_fp64", "cl_khr_fp64"}) {
        if (has(device, name)) device.fp64 = name;
    }
    describe_architecture(id, device);
    device.pci_address = pci_address(id, device);
    device.problem = problem_of(id, device);
    return device;
}

/// Fills `ids` from clGetPlatformIDs or clGetDeviceIDs, and returns the call's code.
template <typename Id, typename List, typename... Subject>
cl_int list_ids(std::vector<Id>& ids, List list, Subject... subject) {
    cl_uint size = 0;
    cl_int code = list(subject..., 0, nullptr, &size);
    if (code != CL_SUCCESS || size == 0) return code;
    ids.resize(size);
    code = list(subject..., size, ids.data(), nullptr);
    if (code != CL_SUCCESS) ids.clear();
    return code;
}

struct Survey {
    OpenClInventory inventory;
    std::vector<std::vector<DeviceIds>> ids;  ///< by platform and device

    void add_platform(cl_platform_id id) {
        const int index = static_cast<int>(ids.size());
        Platform& platform = inventory.platforms.emplace_back();
        ids.emplace_back();
        platform.name = query_text(api().clGetPlatformInfo, id, CL_PLATFORM_NAME);
        platform.vendor = query_text(api().clGetPlatformInfo, id, CL_PLATFORM_VENDOR);
        platform.version = query_text(api().clGetPlatformInfo, id, CL_PLATFORM_VERSION);
        platform.profile = query_text(api().clGetPlatformInfo, id, CL_PLATFORM_PROFILE);

        std::vector<cl_device_id> devices;
        const cl_int code = list_ids(devices, api().clGetDeviceIDs, id, CL_DEVICE_TYPE_ALL);
        for (cl_device_id device_id : devices) {
            Device& device = platform.devices.emplace_back(describe_device(device_id));
            device.platform = index;
            device.index = static_cast<int>(ids.back().size());
            ids.back().push_back({id, device_id});
        }
        if (devices.empty()) {
            const bool failed = code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND;
            platform.problem = failed ? failure("clGetDeviceIDs", code) : "its driver finds no device";
        }
    }
};

std::string why_no_platform(cl_int code) {
    if (std::string obstacle = nvidia_access_problem(); !obstacle.empty()) return obstacle;
    const bool failed = code != CL_SUCCESS && code != CL_PLATFORM_NOT_FOUND_KHR;
    return failed ? failure("clGetPlatformIDs", code) : "no OpenCL driver is installed";
}

Survey take_survey() {
    Survey survey;
    try {
        std::vector<cl_platform_id> platforms;
        const cl_int code = list_ids(platforms, api().clGetPlatformIDs);
        for (cl_platform_id platform : platforms) survey.add_platform(platform);
        if (platforms.empty()) survey.inventory.problem = why_no_platform(code);
    } catch (const DeviceError& error) {
        survey.inventory.problem = error.what();
    }
    // A driver for the CPU brings some 60 MB of compiler, which a run that wanted a GPU never uses.
    const auto has_gpu = [](const Platform& platform) {
        return std::ranges::any_of(platform.devices,
                                   [](const Device& device) { return device.type != DeviceType::cpu; });
    };
    if (std::ranges::none_of(survey.inventory.platforms, has_gpu)) release_opencl_code();
    reset_floating_point_mode();  // a driver built with fast-math changes it as it loads
    return survey;
}

const Survey& survey() {
    static const Survey result = take_survey();
    return result;
}

}  // namespace

DeviceIds ids_of(const Device& device) { return survey().ids.at(device.platform).at(device.index); }

}  // namespace opencl

const OpenClInventory& opencl_inventory() { return opencl::survey().inventory; }

}  // namespace starstream::cl_util
