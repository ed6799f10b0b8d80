#include "tests/cuda_driver/stand_in/driver.hpp"

#include <cuda.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <list>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming): cuda.h's
// names
struct CUctx_st {};
struct CUstream_st {};
struct CUevent_st {};
struct CUmod_st {};
struct CUfunc_st {
    std::string name;
    CUcontext context;
};
struct CUgraph_st {
    std::list<stand_in::Launch> nodes;
};
struct CUgraphExec_st : CUgraph_st {};

stand_in::State& stand_in::state() {
    static State only;
    return only;
}

namespace {

using stand_in::state;

constexpr std::size_t card_bytes = std::size_t{1} << 30;

bool initialised = false;
std::array<CUctx_st, 2> contexts;
thread_local CUcontext current = nullptr;

template <typename Value>
CUresult answer(Value* place, Value value) {
    *place = value;
    return CUDA_SUCCESS;
}

CUresult demand(bool holds) { return holds ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT; }
bool is_here(const void* handle) { return state().live.contains(handle) && state().live[handle] == current; }

template <typename Object>
CUresult create(Object** place, Object* made) {
    state().live[*place = made] = current;
    return demand(current != nullptr);
}

template <typename Object>
CUresult destroy(Object* handle) {
    if (!is_here(handle)) return CUDA_ERROR_INVALID_CONTEXT;
    state().live.erase(handle);
    ::operator delete(handle);
    return CUDA_SUCCESS;
}

CUresult copy(void* to, const void* from, std::size_t bytes, CUstream stream) {
    std::memcpy(to, from, bytes);
    return demand(is_here(stream));
}

stand_in::Launch launch_of(CUfunction function, unsigned groups, unsigned size, void** arguments) {
    int first = 0;
    std::memcpy(&first, arguments[0], sizeof first);
    return {function->name, groups, size, first};
}

}  // namespace

CUresult cuDriverGetVersion(int* version) { return answer(version, CUDA_VERSION); }
CUresult cuInit(unsigned) { return answer(&initialised, true); }
CUresult cuGetErrorName(CUresult, const char** text) { return answer<const char*>(text, "A_NAME"); }
CUresult cuGetErrorString(CUresult, const char** text) { return answer<const char*>(text, "a cause"); }

CUresult cuDeviceGetCount(int* count) { return initialised ? answer(count, 2) : CUDA_ERROR_NOT_INITIALIZED; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) { return answer(bytes, card_bytes); }
CUresult cuDeviceGetName(char* name, int size, CUdevice) {
    std::strncpy(name, "Stand-in", size);
    return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute what, CUdevice) {
    return answer(value, what == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 99 : 0);
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice, unsigned) { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    return answer(context, &contexts.at(device));
}
CUresult cuCtxSetCurrent(CUcontext context) { return answer(&current, context); }

CUresult cuMemAllocHost(void** memory, std::size_t bytes) { return create(memory, ::operator new(bytes)); }
CUresult cuMemFreeHost(void* memory) { return destroy(memory); }
CUresult cuMemAlloc(CUdeviceptr* memory, std::size_t bytes) {
    if (bytes == 0 || bytes > card_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
    void* address = nullptr;
    const CUresult code = cuMemAllocHost(&address, bytes);
    *memory = std::bit_cast<CUdeviceptr>(address);
    return code;
}
CUresult cuMemFree(CUdeviceptr memory) { return destroy(std::bit_cast<void*>(memory)); }
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    return copy(to, std::bit_cast<void*>(from), bytes, stream);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
    return copy(std::bit_cast<void*>(to), from, bytes, stream);
}

CUresult cuStreamCreate(CUstream* stream, unsigned) { return create(stream, new CUstream_st); }
CUresult cuStreamQuery(CUstream stream) { return demand(is_here(stream)); }
CUresult cuStreamDestroy(CUstream stream) { return destroy(stream); }
CUresult cuEventCreate(CUevent* event, unsigned) { return create(event, new CUevent_st); }
CUresult cuEventRecord(CUevent event, CUstream stream) { return demand(is_here(event) && is_here(stream)); }
CUresult cuEventQuery(CUevent event) { return demand(is_here(event)); }
CUresult cuEventElapsedTime(float* milliseconds, CUevent, CUevent) { return answer(milliseconds, 2.0F); }
CUresult cuEventDestroy(CUevent event) { return destroy(event); }

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    constexpr std::uint32_t fat_binary_magic = 0xba55ed50;
    static CUmod_st any;
    if (*static_cast<const std::uint32_t*>(image) != fat_binary_magic) return CUDA_ERROR_INVALID_IMAGE;
    ++state().modules;
    *module = &any;
    return demand(current != nullptr);
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
    static std::list<CUfunc_st> functions;
    return answer(function, &functions.emplace_back(CUfunc_st{name, current}));
}
CUresult cuLaunchKernel(CUfunction function, unsigned groups, unsigned groups_y, unsigned groups_z,
                        unsigned size, unsigned size_y, unsigned size_z, unsigned, CUstream stream,
                        void** arguments, void**) {
    state().launches.push_back(
        launch_of(function, groups * groups_y * groups_z, size * size_y * size_z, arguments));
    return demand(function->context == current && is_here(stream));
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) { return create(graph, new CUgraph_st); }
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* before, std::size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* what) {
    const auto last = [graph] { return reinterpret_cast<CUgraphNode>(&graph->nodes.back()); };
    if (graph->nodes.empty() ? count != 0 : count != 1 || *before != last()) return CUDA_ERROR_INVALID_VALUE;
    graph->nodes.push_back(launch_of(what->func, what->gridDimX * what->gridDimY * what->gridDimZ,
                                     what->blockDimX * what->blockDimY * what->blockDimZ,
                                     what->kernelParams));
    return answer(node, last());
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
    return create(executable, new CUgraphExec_st{*graph});
}
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
    ++state().graph_launches;
    state().launches.insert(state().launches.end(), graph->nodes.begin(), graph->nodes.end());
    return demand(is_here(graph) && is_here(stream));
}
CUresult cuGraphDestroy(CUgraph graph) {
    graph->nodes.clear();
    return destroy(graph);
}
CUresult cuGraphExecDestroy(CUgraphExec graph) { return cuGraphDestroy(graph); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
