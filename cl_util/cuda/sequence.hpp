#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include "cl_util/cuda/api.hpp"
#include "cl_util/gpu.hpp"

namespace starstream::cl_util::cuda {

/// `arguments` points to each of the kernel's.
[[nodiscard]] CUresult launch(CUstream stream, CUfunction function, std::size_t groups,
                              std::size_t group_size, void** arguments);

/// Launches that are kept with their arguments, to be made later.
class Sequence {
public:
    void add(CUfunction function, std::size_t groups, std::size_t group_size,
             std::initializer_list<Argument> arguments);

    /// Equal sequences have equal bytes, and no others do.
    [[nodiscard]] const std::string& bytes() const { return bytes_; }

    [[nodiscard]] CUresult launch(CUstream stream);
    [[nodiscard]] CUresult instantiate(CUgraphExec& executable);

private:
    struct Launch {
        CUfunction function;
        unsigned groups;
        unsigned group_size;
        std::vector<std::size_t> arguments;  ///< where each is in the bytes
    };

    [[nodiscard]] std::vector<void*> arguments_of(const Launch& launch);

    std::vector<Launch> launches_;
    std::string bytes_;
};

}  // namespace starstream::cl_util::cuda
