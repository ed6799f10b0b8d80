// What cl_util needs of the operating system. system_linux.cpp and system_windows.cpp define it.
#pragma once

#include <chrono>
#include <string>

namespace starstream::cl_util {

/// The OpenCL loader's function of that name, or null. Throws DeviceError if there is no loader.
[[nodiscard]] void* find_opencl_function(const char* name);

/// The NVIDIA driver's function of that name. Null if there is no such function, or no driver.
[[nodiscard]] void* find_cuda_function(const char* name);

/// Returns the memory that holds the code of the OpenCL loader and of what it has loaded. The system
/// reads it in again if it is run.
void release_opencl_code();

/// Why this user cannot reach an NVIDIA card that the system has; empty if there is no such obstacle.
[[nodiscard]] std::string nvidia_access_problem();

/// Sleeps, and wakes as punctually as the system allows.
void nap(std::chrono::nanoseconds time);

}  // namespace starstream::cl_util
