#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <thread>

#include "cl_util/devices.hpp"
#include "cl_util/system.hpp"
#include "common/error.hpp"

namespace starstream::cl_util {

void* find_opencl_function(const char* name) {
    // Never closed: drivers keep threads and exit handlers.
    static void* const loader = [] {
        void* const library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr) throw DeviceError(fmt::format("no OpenCL loader ({})", dlerror()));
        return library;
    }();
    return dlsym(loader, name);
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
