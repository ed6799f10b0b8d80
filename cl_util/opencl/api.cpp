#include "cl_util/opencl/api.hpp"

#include <fmt/core.h>

#include "cl_util/system.hpp"
#include "common/error.hpp"

namespace starstream::cl_util::opencl {
namespace {

template <typename Function>
void bind(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(find_opencl_function(name));
    if (function == nullptr)
        throw DeviceError(fmt::format("the OpenCL loader is too old: it lacks {}", name));
}

std::string_view code_name(cl_int code) {
    // clang-format off
#define SS_CODE(name) case name: return #name;
    switch (code) {
        SS_CODE(CL_DEVICE_NOT_FOUND) SS_CODE(CL_DEVICE_NOT_AVAILABLE) SS_CODE(CL_COMPILER_NOT_AVAILABLE)
        SS_CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE) SS_CODE(CL_OUT_OF_RESOURCES) SS_CODE(CL_OUT_OF_HOST_MEMORY)
        SS_CODE(CL_PROFILING_INFO_NOT_AVAILABLE) SS_CODE(CL_BUILD_PROGRAM_FAILURE) SS_CODE(CL_MAP_FAILURE)
        SS_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) SS_CODE(CL_INVALID_VALUE)
        SS_CODE(CL_INVALID_DEVICE_TYPE) SS_CODE(CL_INVALID_PLATFORM) SS_CODE(CL_INVALID_DEVICE)
        SS_CODE(CL_INVALID_CONTEXT) SS_CODE(CL_INVALID_QUEUE_PROPERTIES) SS_CODE(CL_INVALID_COMMAND_QUEUE)
        SS_CODE(CL_INVALID_HOST_PTR) SS_CODE(CL_INVALID_MEM_OBJECT) SS_CODE(CL_INVALID_BINARY)
        SS_CODE(CL_INVALID_BUILD_OPTIONS) SS_CODE(CL_INVALID_PROGRAM) SS_CODE(CL_INVALID_PROGRAM_EXECUTABLE)
        SS_CODE(CL_INVALID_KERNEL_NAME) SS_CODE(CL_INVALID_KERNEL_DEFINITION) SS_CODE(CL_INVALID_KERNEL)
        SS_CODE(CL_INVALID_ARG_INDEX) SS_CODE(CL_INVALID_ARG_VALUE) SS_CODE(CL_INVALID_ARG_SIZE)
        SS_CODE(CL_INVALID_KERNEL_ARGS) SS_CODE(CL_INVALID_WORK_DIMENSION) SS_CODE(CL_INVALID_WORK_GROUP_SIZE)
        SS_CODE(CL_INVALID_WORK_ITEM_SIZE) SS_CODE(CL_INVALID_GLOBAL_OFFSET) SS_CODE(CL_INVALID_EVENT_WAIT_LIST)
        SS_CODE(CL_INVALID_EVENT) SS_CODE(CL_INVALID_OPERATION) SS_CODE(CL_INVALID_BUFFER_SIZE)
        SS_CODE(CL_INVALID_GLOBAL_WORK_SIZE) SS_CODE(CL_INVALID_PROPERTY)
        default: return "a vendor's code";
    }
#undef SS_CODE
    // clang-format on
}

}  // namespace

const Api& api() {
    static const Api functions = [] {
        Api found;
#define SS_BIND(name) bind(found.name, #name);
        SS_OPENCL_FUNCTIONS(SS_BIND)
#undef SS_BIND
        return found;
    }();
    return functions;
}

std::string failure(std::string_view call, cl_int code) {
    return fmt::format("{} failed with {} ({})", call, code_name(code), code);
}

}  // namespace starstream::cl_util::opencl
