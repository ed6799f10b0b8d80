// The functions of CUDA's driver API that Starstream calls, found in the NVIDIA driver at run time.
#pragma once

#include <cuda.h>

#include <string>
#include <string_view>

// cuda.h turns some of these names into those of later versions, such as cuMemAlloc_v2.
// clang-format off
#define SS_CUDA_FUNCTIONS(X) \
    X(cuCtxSetCurrent) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDeviceGetCount) X(cuDeviceGetName) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxSetFlags) X(cuDeviceTotalMem) X(cuEventCreate) \
    X(cuEventDestroy) X(cuEventElapsedTime) X(cuEventQuery) X(cuEventRecord) X(cuGetErrorName) \
    X(cuGetErrorString) X(cuGraphAddKernelNode) X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphExecDestroy) \
    X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuInit) X(cuLaunchKernel) X(cuMemAlloc) \
    X(cuMemAllocHost) X(cuMemFree) X(cuMemFreeHost) X(cuMemcpyDtoHAsync) X(cuMemcpyHtoDAsync) \
    X(cuModuleGetFunction) X(cuModuleLoadData) X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamQuery)
// clang-format on

namespace starstream::cl_util::cuda {

struct Api {
#define SS_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    SS_CUDA_FUNCTIONS(SS_MEMBER)
#undef SS_MEMBER
};

/// Throws DeviceError if there is no driver, or it is too old for this program's kernels.
[[nodiscard]] const Api& api();

/// The newest CUDA that the driver supports, such as "CUDA 13.0".
[[nodiscard]] std::string driver_name();

/// "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY (2): out of memory".
[[nodiscard]] std::string failure(std::string_view call, CUresult code);

}  // namespace starstream::cl_util::cuda
