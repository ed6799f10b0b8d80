#pragma once

#include <map>
#include <mutex>

#include "cl_util/cuda/api.hpp"
#include "cl_util/gpu.hpp"

namespace starstream::cl_util::cuda {

/// A device's primary context, which other libraries in the process share, with the kernels loaded into it.
/// It lasts as long as the process, since making one takes a quarter of a second. Any thread may use it.
/// A failure is a DeviceError that does not name the device.
class Context {
public:
    [[nodiscard]] static Context& of(int ordinal);

    /// Every other call of the driver needs this first. The current context belongs to the thread, and
    /// another Gpu or library may have changed it.
    [[nodiscard]] CUresult make_current() const { return api().cuCtxSetCurrent(handle_); }

    /// Loads the file's machine code on first use, so a card that has none fails here.
    [[nodiscard]] CUfunction function(const KernelSource& source, const std::string& name);

private:
    explicit Context(int ordinal);

    CUcontext handle_ = nullptr;
    std::mutex mutex_;
    std::map<const KernelSource*, CUmodule> modules_;
};

}  // namespace starstream::cl_util::cuda
