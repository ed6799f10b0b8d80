#include "cl_util/cuda/sequence.hpp"

#include <utility>

namespace starstream::cl_util::cuda {

void Sequence::add(const void* function, std::size_t groups, std::size_t group_size,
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

cudaError_t Sequence::launch(cudaStream_t stream) {
    for (const Launch& each : launches_) {
        const cudaError_t code = cudaLaunchKernel(each.function, dim3(each.groups), dim3(each.group_size),
                                                  arguments_of(each).data(), 0, stream);
        if (code != cudaSuccess) return code;
    }
    return cudaSuccess;
}

cudaError_t Sequence::instantiate(cudaGraphExec_t& executable) {
    cudaGraph_t graph = nullptr;
    cudaError_t code = cudaGraphCreate(&graph, 0);
    if (code != cudaSuccess) return code;
    cudaGraphNode_t last = nullptr;
    for (const Launch& each : launches_) {
        std::vector<void*> arguments = arguments_of(each);
        const cudaKernelNodeParams node = {const_cast<void*>(each.function),
                                           dim3(each.groups),
                                           dim3(each.group_size),
                                           0,
                                           arguments.data(),
                                           nullptr};
        cudaGraphNode_t before = last;
        if (code == cudaSuccess)
            code = cudaGraphAddKernelNode(&last, graph, &before, before != nullptr ? 1 : 0, &node);
    }
    if (code == cudaSuccess) code = cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
    return code;
}

}  // namespace starstream::cl_util::cuda
