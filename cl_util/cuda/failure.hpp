#pragma once

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <string>
#include <string_view>

namespace starstream::cl_util::cuda {

/// "cudaMalloc failed with cudaErrorMemoryAllocation (2): out of memory".
[[nodiscard]] inline std::string failure(std::string_view call, cudaError_t code) {
    return fmt::format("{} failed with {} ({}): {}", call, cudaGetErrorName(code), static_cast<int>(code),
                       cudaGetErrorString(code));
}

}  // namespace starstream::cl_util::cuda
