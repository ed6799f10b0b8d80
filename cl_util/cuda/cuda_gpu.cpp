#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "cl_util/cuda/context.hpp"
#include "cl_util/cuda/sequence.hpp"
#include "cl_util/driver.hpp"
#include "common/error.hpp"

namespace starstream::cl_util {
namespace {

using cuda::api;

struct CudaKernel final : DriverKernel {
    CUfunction function = nullptr;
};

CUresult free_memory(void* memory) { return api().cuMemFree(std::bit_cast<CUdeviceptr>(memory)); }

class CudaGpu final : public DriverGpu {
public:
    CudaGpu(const Device& device, bool profiling) : DriverGpu(device), profiling_(profiling) {
        try {
            context_ = &cuda::Context::of(device.index);
        } catch (const DeviceError& error) {
            fail(error.what());
        }
        make_current();
        CUstream stream = nullptr;
        check(api().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
        stream_ = own(stream, api().cuStreamDestroy);
        void* memory = nullptr;
        check(api().cuMemAllocHost(&memory, staging_bytes), "cuMemAllocHost");
        staging_ = own(memory, api().cuMemFreeHost);
    }

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        make_current();
        CUdeviceptr memory = 0;
        check(api().cuMemAlloc(&memory, std::max<std::size_t>(bytes, 1)), "cuMemAlloc",
              fmt::format("{} bytes", bytes));
        return std::make_unique<DriverBuffer>(own(std::bit_cast<void*>(memory), free_memory), bytes);
    }

    void launch(Kernel& kernel, std::size_t groups, std::size_t group_size,
                std::initializer_list<Argument> arguments) override {
        if (groups == 0) return;
        auto& ours = static_cast<CudaKernel&>(kernel);
        if (sequence_ != nullptr) return sequence_->add(ours.function, groups, group_size, arguments);
        make_current();
        pointers_.clear();
        for (const Argument& argument : arguments) pointers_.push_back(const_cast<void*>(argument.data));
        const auto enqueue = [&] {
            check(cuda::launch(stream_.get(), ours.function, groups, group_size, pointers_.data()),
                  "cuLaunchKernel", ours.time.name);
        };
        if (!profiling_) return enqueue();

        Owned<CUevent> start = record(CU_EVENT_DEFAULT);
        enqueue();
        timed_.push_back({&ours.time, std::move(start), record(CU_EVENT_DEFAULT)});
        if (timed_.size() == most_timed_launches) {
            finish();
            collect_times();
        }
    }

    // A sequence becomes a CUDA graph when it comes a second time.
    void launch_sequence(const std::function<void()>& launches) override {
        if (profiling_) return launches();
        cuda::Sequence sequence;
        {
            sequence_ = &sequence;
            const Owned<cuda::Sequence**> recording(&sequence_,
                                                    [](cuda::Sequence** kept) { *kept = nullptr; });
            launches();
        }
        make_current();
        if (graphs_.size() == most_sequences) graphs_.clear();
        const auto [known, is_new] = graphs_.try_emplace(sequence.bytes());
        if (is_new) return check(sequence.launch(stream_.get()), "cuLaunchKernel");
        if (!known->second) {
            CUgraphExec graph = nullptr;
            check(sequence.instantiate(graph), "cuGraphInstantiate");
            known->second = own(graph, api().cuGraphExecDestroy);
        }
        check(api().cuGraphLaunch(known->second.get(), stream_.get()), "cuGraphLaunch");
    }

private:
    static constexpr std::size_t most_sequences = 64;

    struct TimedLaunch {
        KernelTime* total;
        Owned<CUevent> start;
        Owned<CUevent> end;
    };

    void check(CUresult code, std::string_view call, std::string_view subject = {}) const {
        if (code == CUDA_SUCCESS) return;
        fail(cuda::failure(subject.empty() ? std::string(call) : fmt::format("{} for {}", call, subject),
                           code));
    }

    void make_current() const { check(context_->make_current(), "cuCtxSetCurrent"); }

    /// Any thread may release the handle.
    template <typename Pointer>
    [[nodiscard]] Owned<Pointer> own(Pointer handle, CUresult (*release)(Pointer)) const {
        return {handle, [context = context_, release](Pointer old) {
                    if (context->make_current() == CUDA_SUCCESS) release(old);
                }};
    }

    std::unique_ptr<DriverKernel> load(const KernelSource& source, const std::string& name) override {
        auto loaded = std::make_unique<CudaKernel>();
        try {
            loaded->function = context_->function(source, name);
        } catch (const DeviceError& error) {
            fail(error.what());
        }
        return loaded;
    }

    void* staging() override { return staging_.get(); }

    Completion copy(Direction direction, void* buffer, std::size_t offset, std::size_t bytes) override {
        make_current();
        const CUdeviceptr part = std::bit_cast<CUdeviceptr>(buffer) + offset;
        check(direction == Direction::to_host
                  ? api().cuMemcpyDtoHAsync(staging(), part, bytes, stream_.get())
                  : api().cuMemcpyHtoDAsync(part, staging(), bytes, stream_.get()),
              "cuMemcpyAsync");
        return [this] { return has_ended(api().cuStreamQuery(stream_.get()), "cuStreamQuery"); };
    }

    Completion mark() override {
        make_current();
        return [this, event = std::shared_ptr<CUevent_st>(record(CU_EVENT_DISABLE_TIMING))] {
            make_current();
            return has_ended(api().cuEventQuery(event.get()), "cuEventQuery");
        };
    }

    [[nodiscard]] bool has_ended(CUresult answer, std::string_view call) const {
        if (answer == CUDA_ERROR_NOT_READY) return false;
        check(answer, call);
        return true;
    }

    [[nodiscard]] Owned<CUevent> record(unsigned flags) const {
        CUevent handle = nullptr;
        check(api().cuEventCreate(&handle, flags), "cuEventCreate");
        Owned<CUevent> event = own(handle, api().cuEventDestroy);
        check(api().cuEventRecord(handle, stream_.get()), "cuEventRecord");
        return event;
    }

    void collect_times() override {
        for (const TimedLaunch& timed : timed_) {
            float milliseconds = 0;
            check(api().cuEventElapsedTime(&milliseconds, timed.start.get(), timed.end.get()),
                  "cuEventElapsedTime");
            timed.total->seconds += static_cast<double>(milliseconds) * 1e-3;
            ++timed.total->launches;
        }
        timed_.clear();
    }

    bool profiling_;
    cuda::Context* context_ = nullptr;
    Owned<CUstream> stream_;
    Owned<void*> staging_;
    std::vector<void*> pointers_;  ///< to a launch's arguments; kept for its capacity
    std::vector<TimedLaunch> timed_;
    cuda::Sequence* sequence_ = nullptr;  ///< while one is recorded
    std::map<std::string, Owned<CUgraphExec>> graphs_;
};

}  // namespace

std::shared_ptr<Gpu> open_cuda(const Device& device, bool profiling) {
    return std::make_shared<CudaGpu>(device, profiling);
}

}  // namespace starstream::cl_util
