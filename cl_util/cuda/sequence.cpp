#include "cl_util/cuda/sequence.hpp"

#include <utility>

namespace starstream::cl_util::cuda {

CUresult launch(CUstream stream, CUfunction function, std::size_t groups, std::size_t group_size,
                void** arguments) {
    return api().cuLaunchKernel(function, static_cast<unsigned>(groups), 1, 1,
                                static_cast<unsigned>(group_size), 1, 1, 0, stream, arguments, nullptr);
}

void Sequence::add(CUfunction function, std::size_t groups, std::size_t group_size,
                   std::initializer_list<Argument> arguments) {
    const auto append = [this](Argument value) {
        bytes_.append(static_cast<const char*>(value.data), value.size);
    };
    append(reinterpret_cast<std::uintptr_t>(function));
    append(groups);
    append(group_size);
    Launch launch = {function, static_cast<unsigned>(groups), static_cast<unsigned>(group_size), {}};
    for (const Argument& argument : arguments) {
        launch.arguments.push_back(bytes_.size());
        append(argument);
    }
    launches_.push_back(std::move(launch));
}

std::vector<void*> Sequence::arguments_of(const Launch& launch) {
    std::vector<void*> pointers;
    pointers.reserve(launch.arguments.size());
    for (const std::size_t place : launch.arguments) pointers.push_back(&bytes_[place]);
    return pointers;
}

CUresult Sequence::launch(CUstream stream) {
    for (const Launch& each : launches_) {
        const CUresult code =
            cuda::launch(stream, each.function, each.groups, each.group_size, arguments_of(each).data());
        if (code != CUDA_SUCCESS) return code;
    }
    return CUDA_SUCCESS;
}

CUresult Sequence::instantiate(CUgraphExec& executable) {
    CUgraph graph = nullptr;
    CUresult code = api().cuGraphCreate(&graph, 0);
    if (code != CUDA_SUCCESS) return code;
    CUgraphNode last = nullptr;
    for (const Launch& each : launches_) {
        std::vector<void*> arguments = arguments_of(each);
        CUDA_KERNEL_NODE_PARAMS node = {};
        node.func = each.function;
        node.gridDimX = each.groups;
        node.blockDimX = each.group_size;
        node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
        node.kernelParams = arguments.data();
        CUgraphNode before = last;
        if (code == CUDA_SUCCESS)
            code = api().cuGraphAddKernelNode(&last, graph, before != nullptr ? &before : nullptr,
                                              before != nullptr ? 1 : 0, &node);
    }
    if (code == CUDA_SUCCESS) code = api().cuGraphInstantiateWithFlags(&executable, graph, 0);
    api().cuGraphDestroy(graph);
    return code;
}

}  // namespace starstream::cl_util::cuda
