#include "cl_util/cuda/context.hpp"

#include <fmt/core.h>

#include "common/error.hpp"

namespace starstream::cl_util::cuda {
namespace {

void check(CUresult code, std::string_view call) {
    if (code != CUDA_SUCCESS) throw DeviceError(failure(call, code));
}

}  // namespace

Context& Context::of(int ordinal) {
    // Never destroyed, since a Gpu may outlive the static objects.
    static auto& contexts = *new std::map<int, std::unique_ptr<Context>>;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::unique_ptr<Context>& context = contexts[ordinal];
    if (!context) context.reset(new Context(ordinal));
    return *context;
}

Context::Context(int ordinal) {
    CUdevice device = 0;
    check(api().cuDeviceGet(&device, ordinal), "cuDeviceGet");
    // The waits that the driver makes by itself, as in cuMemFree, then sleep too.
    check(api().cuDevicePrimaryCtxSetFlags(device, CU_CTX_SCHED_BLOCKING_SYNC), "cuDevicePrimaryCtxSetFlags");
    check(api().cuDevicePrimaryCtxRetain(&handle_, device), "cuDevicePrimaryCtxRetain");
}

CUfunction Context::function(const KernelSource& source, const std::string& name) {
    const std::scoped_lock lock(mutex_);
    check(make_current(), "cuCtxSetCurrent");
    if (!modules_.contains(&source)) {
        CUmodule loaded = nullptr;
        check(api().cuModuleLoadData(&loaded, source.cuda_image),
              fmt::format("cuModuleLoadData for {}", source.name));
        modules_[&source] = loaded;
    }
    CUfunction found = nullptr;
    check(api().cuModuleGetFunction(&found, modules_[&source], name.c_str()),
          fmt::format("cuModuleGetFunction for {}", name));
    return found;
}

}  // namespace starstream::cl_util::cuda
