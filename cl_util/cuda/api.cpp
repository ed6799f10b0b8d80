#include "cl_util/cuda/api.hpp"

#include <fmt/core.h>

#include "cl_util/system.hpp"
#include "common/error.hpp"

namespace starstream::cl_util::cuda {
namespace {

/// Machine code runs on every driver of its toolkit's major version.
constexpr int oldest_driver = CUDA_VERSION / 1000 * 1000;

std::string version_name(int version) {
    return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

/// 0 if there is no driver.
int driver_version() {
    const auto ask =
        reinterpret_cast<decltype(&cuDriverGetVersion)>(find_cuda_function("cuDriverGetVersion"));
    int version = 0;
    return ask != nullptr && ask(&version) == CUDA_SUCCESS ? version : 0;
}

template <typename Function>
void bind(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(find_cuda_function(name));
    if (function == nullptr)
        throw DeviceError(fmt::format("the NVIDIA driver is too old: it lacks {}", name));
}

}  // namespace

const Api& api() {
    static const Api functions = [] {
        const int version = driver_version();
        if (version == 0) throw DeviceError("no NVIDIA driver is installed");
        if (version < oldest_driver) {
            throw DeviceError(fmt::format("the NVIDIA driver supports {}, and this program needs {}",
                                          version_name(version), version_name(oldest_driver)));
        }
        Api found;
#define SS_TEXT(name) #name
#define SS_BIND(name) bind(found.name, SS_TEXT(name));
        SS_CUDA_FUNCTIONS(SS_BIND)
#undef SS_BIND
#undef SS_TEXT
        return found;
    }();
    return functions;
}

std::string driver_name() { return version_name(driver_version()); }

std::string failure(std::string_view call, CUresult code) {
    const auto text = [code](decltype(&cuGetErrorName) ask) {
        const char* answer = nullptr;
        return ask(code, &answer) == CUDA_SUCCESS ? answer : "an unknown code";
    };
    return fmt::format("{} failed with {} ({}): {}", call, text(api().cuGetErrorName), static_cast<int>(code),
                       text(api().cuGetErrorString));
}

}  // namespace starstream::cl_util::cuda
