#include "cl_util/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/error.hpp"
#include "common/log.hpp"

namespace starstream::cl_util {
namespace {

using Devices = std::vector<const Device*>;
using Platforms = std::vector<const Platform*>;

template <typename T>
std::vector<const T*> pointers_to(const std::vector<T>& items) {
    std::vector<const T*> pointers;
    pointers.reserve(items.size());
    for (const T& item : items) pointers.push_back(&item);
    return pointers;
}

Devices devices_of(const Platforms& platforms) {
    Devices devices;
    for (const Platform* platform : platforms) {
        for (const Device& device : platform->devices) devices.push_back(&device);
    }
    return devices;
}

bool mentions(std::string_view text, std::string_view part) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    const auto same = [&](char a, char b) { return lower(a) == lower(b); };
    return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

/// What a BOINC client calls a GPU of this vendor.
std::string_view boinc_type(const Device& device) {
    if (mentions(device.vendor, "AMD") || mentions(device.vendor, "Advanced Micro Devices")) return "ATI";
    if (mentions(device.vendor, "NVIDIA")) return "NVIDIA";
    if (mentions(device.vendor, "Intel")) return "intel_gpu";
    return device.vendor;
}

/// The number by which a BOINC client tells it from its platform's other GPUs.
int index_among_gpus(const Device& device, const OpenClInventory& opencl) {
    if (device.backend == Backend::cuda) return device.index;
    const std::vector<Device>& all = opencl.platforms.at(device.platform).devices;
    return static_cast<int>(std::count_if(all.begin(), all.begin() + device.index,
                                          [](const Device& other) { return other.type == DeviceType::gpu; }));
}

/// Where a driver gives no address, the vendor and that number must do.
bool same_card(const Device& a, const Device& b, const OpenClInventory& opencl) {
    if (a.type != DeviceType::gpu || b.type != DeviceType::gpu) return false;
    if (a.pci_address && b.pci_address) return a.pci_address == b.pci_address;
    return boinc_type(a) == boinc_type(b) && index_among_gpus(a, opencl) == index_among_gpus(b, opencl);
}

/// Greater is better. The last term is a rough peak rate: vendors' compute units differ in width.
auto rank(const Device& device) {
    const std::string_view type = boinc_type(device);
    const std::int64_t lanes = type == "NVIDIA" ? 128 : type == "ATI" ? 64 : 8;
    return std::tuple(device.usable(), device.type == DeviceType::gpu, device.type != DeviceType::cpu,
                      !device.integrated, !device.fp64.empty(),
                      lanes * device.compute_units * std::max(device.clock_mhz, 1));
}

/// The first of the best, which may yet be unusable; null if there are none.
const Device* best(const Devices& devices) {
    const auto worse = [](const Device* a, const Device* b) { return rank(*a) < rank(*b); };
    return devices.empty() ? nullptr : *std::max_element(devices.begin(), devices.end(), worse);
}

const Device* usable(const Device& device) {
    if (!device.usable())
        throw DeviceError(fmt::format("{} cannot be used: {}", label(device), device.problem));
    return &device;
}

/// The devices of `platforms` that are `device`'s card, but for itself.
Devices other_drivers(const Device& device, const Platforms& platforms, const OpenClInventory& opencl) {
    Devices devices = devices_of(platforms);
    std::erase_if(devices, [&](const Device* other) {
        return other->platform == device.platform || !same_card(device, *other, opencl);
    });
    return devices;
}

/// `device` if it is usable, or else its card under another driver.
const Device* usable_driver(const Device& device, const Platforms& platforms, const OpenClInventory& opencl) {
    if (device.usable()) return &device;
    const Device* other = best(other_drivers(device, platforms, opencl));
    return other != nullptr && other->usable() ? other : usable(device);
}

/// `items[index]`, or an error that lists what there is, or gives the `problem` that left nothing.
template <typename T>
const T& at(const std::vector<T>& items, int index, std::string_view what, std::string_view problem) {
    if (index >= 0 && std::cmp_less(index, items.size())) return items[index];
    std::string list;
    for (std::size_t i = 0; i < items.size(); ++i) {
        list += fmt::format("{} {} ({})", i == 0 ? "the choices are" : ",", i, items[i].name);
    }
    throw DeviceError(fmt::format("there is no {} {}: {}", what, index, items.empty() ? problem : list));
}

const Device* choose_cuda(const CudaInventory& cuda, std::optional<int> ordinal) {
    if (ordinal) return usable(at(cuda.devices, *ordinal, "CUDA device", cuda.problem));
    if (cuda.devices.empty()) throw DeviceError(fmt::format("there is no CUDA device: {}", cuda.problem));
    return usable(*best(pointers_to(cuda.devices)));
}

/// The best device of `platforms`, or the one at `index` in that device's platform.
const Device* choose_opencl(const OpenClInventory& opencl, const Platforms& platforms,
                            std::optional<int> index) {
    if (platforms.empty()) throw DeviceError(fmt::format("there is no OpenCL platform: {}", opencl.problem));
    const Device* device = best(devices_of(platforms));
    if (device == nullptr) {
        throw DeviceError(fmt::format("the OpenCL platform {} cannot be used: {}", platforms.front()->name,
                                      platforms.front()->problem));
    }
    if (!index) return usable(*device);
    return usable_driver(at(opencl.platforms.at(device->platform).devices, *index,
                            fmt::format("OpenCL platform {} device", device->platform), ""),
                         platforms, opencl);
}

/// A GPU's own vendor counts too, since Mesa's platforms serve several.
bool is_from(const Platform& platform, std::string_view vendor) {
    return mentions(platform.vendor, vendor) || mentions(platform.name, vendor) ||
           std::any_of(platform.devices.begin(), platform.devices.end(), [&](const Device& device) {
               return device.type == DeviceType::gpu && mentions(device.vendor, vendor);
           });
}

/// The platforms that the request's index or vendor names. None leaves the choice open.
Platforms named_platforms(const EngineRequest& request, const Hardware& hardware) {
    if (request.platform) {
        const OpenClInventory& opencl = hardware.opencl();
        return {&at(opencl.platforms, *request.platform, "OpenCL platform", opencl.problem)};
    }
    if (request.vendor.empty()) return {};
    Platforms platforms = pointers_to(hardware.opencl().platforms);
    std::erase_if(platforms, [&](const Platform* platform) { return !is_from(*platform, request.vendor); });
    if (platforms.empty()) {
        log::warning(fmt::format("no OpenCL platform is from \"{}\"; taking the default", request.vendor));
    }
    return platforms;
}

/// The program's own CPU path is faster than its kernels on the same processor.
const Device* unless_cpu(const Device* device) {
    if (device->type != DeviceType::cpu) return device;
    throw DeviceError(fmt::format("{} is a CPU, which only --backend opencl takes", label(*device)));
}

/// `auto` with no platform named: CUDA where it works, else an OpenCL GPU.
const Device* choose_any_gpu(const Hardware& hardware, std::optional<int> index) {
    const CudaInventory& cuda = hardware.cuda();
    const Device* best_cuda = best(pointers_to(cuda.devices));
    if (best_cuda != nullptr && best_cuda->usable()) return choose_cuda(cuda, index);

    const OpenClInventory& opencl = hardware.opencl();
    Devices gpus = devices_of(pointers_to(opencl.platforms));
    std::erase_if(gpus, [](const Device* device) { return device->type == DeviceType::cpu; });
    if (gpus.empty()) {
        if (index || best_cuda != nullptr) return choose_cuda(cuda, index);  // which says what is wrong
        throw DeviceError(fmt::format("no GPU was found (CUDA: {}; OpenCL: {})", cuda.problem,
                                      opencl.platforms.empty() ? opencl.problem : "no platform has one"));
    }
    Platforms platforms;
    for (const Device* gpu : gpus) platforms.push_back(&opencl.platforms.at(gpu->platform));
    const Device* device = unless_cpu(choose_opencl(opencl, platforms, index));
    if (!index && device->integrated) {
        throw DeviceError(
            fmt::format("{} is integrated, and seldom faster; --backend opencl takes it", label(*device)));
    }
    return device;
}

/// The client gives a GPU's index among those of its platform, and its number among all its vendor's, in
/// which a card counts once for each driver. If no GPU has both, the first with that index wins.
const Device* find_assigned(const OpenClInventory& opencl, const AssignedGpu& assigned) {
    Devices gpus = devices_of(pointers_to(opencl.platforms));
    std::erase_if(gpus, [&](const Device* device) {
        return device->type != DeviceType::gpu || boinc_type(*device) != assigned.type;
    });
    const auto has_index = [&](const Device* device) {
        return index_among_gpus(*device, opencl) == assigned.opencl_index;
    };
    const int number = assigned.cuda_ordinal;
    if (number >= 0 && std::cmp_less(number, gpus.size()) && has_index(gpus[number])) return gpus[number];
    const auto first = std::ranges::find_if(gpus, has_index);
    return first != gpus.end() ? *first : nullptr;
}

const Device* choose_assigned(Backend backend, const AssignedGpu& assigned, const Hardware& hardware) {
    const bool try_cuda = assigned.type == "NVIDIA" && backend != Backend::opencl;
    if (try_cuda) {
        const std::vector<Device>& devices = hardware.cuda().devices;
        const int ordinal = assigned.cuda_ordinal;
        if (ordinal >= 0 && std::cmp_less(ordinal, devices.size())) {
            if (devices[ordinal].usable()) return &devices[ordinal];
        } else if (!devices.empty()) {  // the card has gone, and OpenCL's index would name another
            return choose_cuda(hardware.cuda(), ordinal);
        }
    }
    if (backend != Backend::cuda) {
        const OpenClInventory& opencl = hardware.opencl();
        if (const Device* device = find_assigned(opencl, assigned))
            return usable_driver(*device, pointers_to(opencl.platforms), opencl);
    }
    if (try_cuda) return choose_cuda(hardware.cuda(), assigned.cuda_ordinal);  // which says what is wrong
    if (backend == Backend::cuda) {
        throw DeviceError(fmt::format("CUDA cannot run on the assigned {} GPU", assigned.type));
    }
    const std::string& problem = hardware.opencl().problem;
    throw DeviceError(fmt::format("the assigned {} GPU {} was not found: {}", assigned.type,
                                  assigned.opencl_index,
                                  problem.empty() ? "no OpenCL platform has it" : problem));
}

void mark_failed(std::vector<Device>& devices, std::span<const Device> failed) {
    for (Device& device : devices) {
        const auto is_it = [&](const Device& other) { return label(other) == label(device); };
        if (std::ranges::any_of(failed, is_it)) device.problem = "it has failed";
    }
}

}  // namespace

const Device* choose_device(const EngineRequest& request, const Hardware& hardware) {
    const bool automatic = request.backend == Backend::automatic;
    const bool names_platform = request.platform || !request.vendor.empty();
    if (request.backend == Backend::cpu) return nullptr;
    if (request.assigned) return choose_assigned(request.backend, *request.assigned, hardware);
    if (request.under_boinc) {
        if (automatic) return nullptr;
        throw DeviceError("BOINC assigned no GPU to this task");
    }
    if (request.backend == Backend::cuda) {
        if (names_platform) log::warning("CUDA has no platforms; the one named is ignored");
        return choose_cuda(hardware.cuda(), request.device);
    }
    if (automatic && request.short_job && !names_platform && !request.device) return nullptr;

    Platforms platforms = named_platforms(request, hardware);
    if (platforms.empty()) {
        if (automatic) return choose_any_gpu(hardware, request.device);
        platforms = pointers_to(hardware.opencl().platforms);
    }
    const Device* device = choose_opencl(hardware.opencl(), platforms, request.device);
    return automatic ? unless_cpu(device) : device;
}

std::optional<Device> choose_instead(const EngineRequest& request, std::span<const Device> failed,
                                     const Hardware& hardware) {
    std::optional<CudaInventory> cuda;
    std::optional<OpenClInventory> opencl;
    const Hardware rest = {[&]() -> const CudaInventory& {
                               if (!cuda) mark_failed(cuda.emplace(hardware.cuda()).devices, failed);
                               return *cuda;
                           },
                           [&]() -> const OpenClInventory& {
                               if (opencl) return *opencl;
                               for (Platform& platform : opencl.emplace(hardware.opencl()).platforms)
                                   mark_failed(platform.devices, failed);
                               return *opencl;
                           }};
    try {
        const Device* next = choose_device(request, rest);
        if (next == nullptr || next->type == DeviceType::cpu) return std::nullopt;
        if (request.device && !request.assigned && !same_card(failed.front(), *next, rest.opencl()))
            return std::nullopt;
        return *next;
    } catch (const DeviceError&) {
        return std::nullopt;  // the caller has the better reason
    }
}

}  // namespace starstream::cl_util
