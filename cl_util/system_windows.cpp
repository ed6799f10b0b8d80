#include <cpuid.h>
#include <fmt/core.h>
#include <windows.h>

#include <array>
#include <cstring>

#include "cl_util/devices.hpp"
#include "cl_util/system.hpp"
#include "common/error.hpp"
#include "common/text_input.hpp"

namespace starstream::cl_util {
namespace {

/// Drivers install their libraries in the system's folder, and no other is searched.
HMODULE open_library(const char* name) { return LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32); }

void* function_of(HMODULE library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(library, name));
}

}  // namespace

void* find_opencl_function(const char* name) {
    static HMODULE loader = open_library("OpenCL.dll");
    if (loader == nullptr) throw DeviceError("no OpenCL loader (OpenCL.dll is missing)");
    return function_of(loader, name);
}

void* find_cuda_function(const char* name) {
    static HMODULE driver = open_library("nvcuda.dll");
    return driver == nullptr ? nullptr : function_of(driver, name);
}

// Windows can only empty the whole working set. What is in use comes back from memory.
void release_opencl_code() { SetProcessWorkingSetSize(GetCurrentProcess(), ~SIZE_T{0}, ~SIZE_T{0}); }

std::string nvidia_access_problem() { return {}; }

// Sleep() takes whole ticks of 16 ms, and the standard library's sleep returns at once below 1 ms.
void nap(std::chrono::nanoseconds time) {
    constexpr DWORD high_resolution = 2;  // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which MinGW 10 lacks
    HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS);
    if (timer == nullptr)
        return Sleep(static_cast<DWORD>(std::chrono::ceil<std::chrono::milliseconds>(time).count()));
    LARGE_INTEGER due;
    due.QuadPart = -(time.count() / 100);  // from now, in ticks of 100 ns
    if (SetWaitableTimer(timer, &due, 0, nullptr, nullptr, FALSE) != 0) WaitForSingleObject(timer, INFINITE);
    CloseHandle(timer);
}

std::string cpu_name() {
    constexpr unsigned first_leaf = 0x80000002;  // of the three that hold the brand string
    std::array<unsigned, 13> words{};
    for (std::size_t i = 0; i < 3; ++i) {
        unsigned* const part = &words.at(4 * i);
        __get_cpuid(first_leaf + i, part, part + 1, part + 2, part + 3);
    }
    return std::string(trim(reinterpret_cast<const char*>(words.data())));
}

}  // namespace starstream::cl_util
