// The OpenCL 1.2 functions that Starstream calls, found in the loader at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>
#include <string_view>

#include "cl_util/devices.hpp"

// clang-format off
#define SS_OPENCL_FUNCTIONS(X) \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) X(clCreateKernel) \
    X(clCreateProgramWithSource) X(clEnqueueMapBuffer) X(clEnqueueMarkerWithWaitList) \
    X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) \
    X(clFlush) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clGetEventInfo) X(clGetEventProfilingInfo) \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetProgramBuildInfo) X(clReleaseCommandQueue) \
    X(clReleaseContext) X(clReleaseEvent) X(clReleaseKernel) X(clReleaseMemObject) X(clReleaseProgram) \
    X(clSetKernelArg) X(clWaitForEvents)
// clang-format on

namespace starstream::cl_util::opencl {

struct Api {
#define SS_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    SS_OPENCL_FUNCTIONS(SS_MEMBER)
#undef SS_MEMBER
};

/// Throws DeviceError if there is no loader, or it predates OpenCL 1.2.
[[nodiscard]] const Api& api();

/// "clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE (-11)".
[[nodiscard]] std::string failure(std::string_view call, cl_int code);

/// The text that a clGet...Info function gives for `subject...`, without blanks at its ends. Empty if
/// the driver does not say.
template <typename Query, typename... Subject>
[[nodiscard]] std::string query_text(Query query, Subject... subject) {
    std::size_t size = 0;
    if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
    std::string text(size, '\0');
    if (query(subject..., size, text.data(), nullptr) != CL_SUCCESS) return {};
    constexpr std::string_view blanks(" \t\r\n\0", 5);
    text.erase(text.find_last_not_of(blanks) + 1);
    return text.erase(0, text.find_first_not_of(blanks));
}

struct DeviceIds {
    cl_platform_id platform;
    cl_device_id device;
};

/// The handles of a device of opencl_inventory().
[[nodiscard]] DeviceIds ids_of(const Device& device);

}  // namespace starstream::cl_util::opencl
