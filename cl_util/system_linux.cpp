#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <fstream>
#include <span>
#include <string_view>
#include <system_error>
#include <thread>

#include "cl_util/devices.hpp"
#include "cl_util/system.hpp"
#include "common/error.hpp"

namespace starstream::cl_util {
namespace {

constexpr const char* opencl_loader = "libOpenCL.so.1";

/// A library's read-only segments are unchanged copies of its file.
void release_code(const dl_phdr_info& library) {
    const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
        if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
        const std::uintptr_t start = library.dlpi_addr + segment.p_vaddr;
        const std::uintptr_t first = (start + page - 1) / page * page;
        const std::uintptr_t end = (start + segment.p_filesz) / page * page;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic linker gives addresses as integers
        if (end > first) madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
    }
}

}  // namespace

void* find_opencl_function(const char* name) {
    // Never closed: drivers keep threads and exit handlers.
    static void* const loader = [] {
        void* const library = dlopen(opencl_loader, RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr) throw DeviceError(fmt::format("no OpenCL loader ({})", dlerror()));
        return library;
    }();
    return dlsym(loader, name);
}

void* find_cuda_function(const char* name) {
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    return driver == nullptr ? nullptr : dlsym(driver, name);
}

void release_opencl_code() {
    // Libraries are listed in the order in which they were loaded.
    bool reached = false;
    dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t, void* flag) {
            bool& reached_loader = *static_cast<bool*>(flag);
            reached_loader |= std::string_view(library->dlpi_name).ends_with(opencl_loader);
            if (reached_loader) release_code(*library);
            return 0;
        },
        &reached);
}

std::string nvidia_access_problem() {
    for (const char* node : {"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0"}) {
        if (access(node, R_OK | W_OK) != 0 && errno != ENOENT) {
            return fmt::format("this user cannot read and write {} ({})", node,
                               std::generic_category().message(errno));
        }
    }
    return {};
}

void nap(std::chrono::nanoseconds time) {
    // By default the kernel adds up to 50 us to each sleep, which is half of a small run's step.
    [[maybe_unused]] thread_local const int punctual = prctl(PR_SET_TIMERSLACK, 1000UL);
    std::this_thread::sleep_for(time);
}

std::string cpu_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos) {
            return line.substr(colon + 2, line.find_last_not_of(' ') - colon - 1);
        }
    }
    utsname system{};  // Arm kernels name no model
    uname(&system);
    return system.machine;
}

}  // namespace starstream::cl_util
