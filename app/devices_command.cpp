// `starstream devices`: the machine's processors, for people or as JSON.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "app/flags.hpp"
#include "cl_util/devices.hpp"
#include "common/simd.hpp"
#include "common/thread_pool.hpp"

namespace starstream::app {
namespace {

using cl_util::Device;
using cl_util::Platform;
using Json = nlohmann::ordered_json;

constexpr int json_format_version = 1;  // keys may be added without raising it

std::vector<std::string> simd_names() {
    std::vector<std::string> names;
    for (const Simd level : supported_simd()) names.emplace_back(simd_name(level));
    return names;
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json to_json(const std::vector<Device>& devices) {
    Json list = Json::array();
    for (const Device& device : devices) {
        Json& entry = list.emplace_back();
        entry["index"] = device.index;
        entry["name"] = device.name;
        entry["type"] = device_type_name(device.type);
        entry["vendor"] = device.vendor;
        entry["driver"] = device.driver;
        entry["version"] = device.version;
        entry["usable"] = device.usable();
        entry["problem"] = or_null(device.problem);
        entry["compute_units"] = device.compute_units;
        entry["clock_mhz"] = device.clock_mhz;
        entry["integrated"] = device.integrated;
        entry["global_memory"] = device.global_memory;
        entry["local_memory"] = device.local_memory;
        entry["constant_memory"] = device.constant_memory;
        entry["largest_allocation"] = device.largest_allocation;
        entry["work_group_size"] = device.work_group_size;
        entry["fp64"] = or_null(device.fp64);
        entry["architecture"] = or_null(device.architecture);
        entry["warp_width"] = device.warp_width;
        entry["cache_size"] = device.cache_size;
        entry["cache_line"] = device.cache_line;
        entry["alignment"] = device.alignment;
        entry["address_bits"] = device.address_bits;
        entry["extensions"] = device.extensions;
    }
    return list;
}

void print_json() {
    Json machine;
    machine["format"] = json_format_version;
    Json& cpu = machine["cpu"];
    cpu["name"] = cl_util::cpu_name();
    cpu["cores"] = available_cores();
    cpu["simd"] = simd_name(best_simd());
    cpu["simd_levels"] = simd_names();
    cpu["hardware_fma"] = has_hardware_fma();
    machine["cuda"]["devices"] = to_json(cl_util::cuda_inventory().devices);
    machine["cuda"]["problem"] = or_null(cl_util::cuda_inventory().problem);

    Json& platforms = machine["opencl"]["platforms"] = Json::array();
    for (const Platform& platform : cl_util::opencl_inventory().platforms) {
        Json& entry = platforms.emplace_back();
        entry["index"] = platforms.size() - 1;
        entry["name"] = platform.name;
        entry["vendor"] = platform.vendor;
        entry["version"] = platform.version;
        entry["profile"] = platform.profile;
        entry["devices"] = to_json(platform.devices);
        entry["problem"] = or_null(platform.problem);
    }
    machine["opencl"]["problem"] = or_null(cl_util::opencl_inventory().problem);
    // A driver's strings need not be UTF-8.
    fmt::print("{}\n", machine.dump(2, ' ', false, Json::error_handler_t::replace));
}

/// Prints nothing for a value that the driver does not give.
void print_row(int indent, std::string_view name, std::string_view value) {
    constexpr int value_column = 26;
    if (!value.empty()) fmt::print("{:{}}{:{}}{}\n", "", indent, name, value_column - indent, value);
}

std::string amount(std::uint64_t number, std::string_view unit = "") {
    return number == 0 ? "" : fmt::format("{}{}", number, unit);
}

std::string size(std::uint64_t bytes) {
    for (const auto& [shift, unit] : {std::pair{30, "GiB"}, {20, "MiB"}, {10, "KiB"}}) {
        const auto one = static_cast<double>(std::uint64_t{1} << shift);
        if (bytes >> shift != 0) return fmt::format("{:.4g} {}", static_cast<double>(bytes) / one, unit);
    }
    return amount(bytes, " bytes");
}

void print_device(const Device& device, int indent, bool verbose) {
    const auto row = [&](std::string_view name, std::string_view value) {
        print_row(indent + 2, name, value);
    };
    const bool integrated = device.integrated && device.type == cl_util::DeviceType::gpu;
    const std::string flags = device.backend == cl_util::Backend::cuda
                                  ? "--backend cuda"
                                  : fmt::format("--backend opencl --platform {}", device.platform);
    row("Usable", device.usable() ? fmt::format("yes, with {} --device {}", flags, device.index)
                                  : "no: " + device.problem);
    row("Type", fmt::format("{}{}", device_type_name(device.type), integrated ? ", integrated" : ""));
    row("Vendor", device.vendor);
    row("Driver", device.driver);
    row("Version", device.version);
    row("Compute units", amount(device.compute_units));
    row("Clock", amount(device.clock_mhz, " MHz"));
    row("Global memory", size(device.global_memory));
    row("Local memory", size(device.local_memory));
    row("Constant memory", size(device.constant_memory));
    row("Largest allocation", size(device.largest_allocation));
    row("Work-group size", amount(device.work_group_size));
    row("FP64", device.fp64.empty() ? "no, so it runs only the tree of N-body"
                                    : fmt::format("yes ({})", device.fp64));
    if (!verbose) return;

    const auto or_unknown = [](const std::string& value) { return value.empty() ? "not reported" : value; };
    row("Architecture", or_unknown(device.architecture));
    row("Warp width", or_unknown(amount(device.warp_width)));
    row("Cache", or_unknown(size(device.cache_size)));
    row("Cache line", or_unknown(size(device.cache_line)));
    row("Alignment", size(device.alignment));
    row("Address bits", amount(device.address_bits));
    for (std::size_t i = 0; i < device.extensions.size(); ++i)
        row(i == 0 ? "Extensions" : "", device.extensions[i]);
}

void print_text(bool verbose) {
    fmt::print("CPU: {}\n", cl_util::cpu_name());
    print_row(2, "Cores", amount(available_cores()));
    print_row(2, "SIMD", fmt::format("{} (of {})", simd_name(best_simd()), fmt::join(simd_names(), ", ")));
    print_row(2, "Fused multiply-add", has_hardware_fma() ? "yes" : "no: emulated, about 100 times slower");

    const cl_util::CudaInventory& cuda = cl_util::cuda_inventory();
    if (cuda.devices.empty()) fmt::print("\nCUDA: {}\n", cuda.problem);
    for (const Device& device : cuda.devices) {
        fmt::print("\nCUDA device {}: {}\n", device.index, device.name);
        print_device(device, 0, verbose);
    }

    const cl_util::OpenClInventory& opencl = cl_util::opencl_inventory();
    if (opencl.platforms.empty()) fmt::print("\nOpenCL: {}\n", opencl.problem);
    for (std::size_t i = 0; i < opencl.platforms.size(); ++i) {
        const Platform& platform = opencl.platforms[i];
        fmt::print("\nOpenCL platform {}: {}\n", i, platform.name);
        print_row(2, "Vendor", platform.vendor);
        print_row(2, "Version", platform.version);
        print_row(2, "Profile", platform.profile);
        print_row(2, "No device", platform.problem);
        for (const Device& device : platform.devices) {
            fmt::print("  Device {}: {}\n", device.index, device.name);
            print_device(device, 2, verbose);
        }
    }
}

}  // namespace

void run_devices_command(Session& session, const std::vector<std::string>& words) {
    bool verbose = false;
    bool json = false;
    Flags flags(session, "[flags]", Arguments::none);
    flags.add({"verbose", 'v', "", "add architecture, warp width, caches, alignment and extensions"},
              verbose);
    flags.add({"json", '\0', "", "print everything as JSON, for scripts"}, json);
    static_cast<void>(flags.parse(words));
    if (json) {
        print_json();
    } else {
        print_text(verbose);
    }
}

}  // namespace starstream::app
