#include <algorithm>
#include <map>

#include "cl_util/cuda/failure.hpp"
#include "cl_util/cuda/sequence.hpp"
#include "cl_util/driver.hpp"

namespace starstream::cl_util {
namespace {

struct CudaKernel final : DriverKernel {
    const void* function = nullptr;
};

class CudaGpu final : public DriverGpu {
public:
    CudaGpu(const Device& device, bool profiling)
        : DriverGpu(device), ordinal_(device.index), profiling_(profiling) {
        check(cudaSetDevice(ordinal_), "cudaSetDevice");
        // The waits that the runtime makes by itself, as in cudaFree, then sleep too.
        check(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "cudaSetDeviceFlags");
        cudaStream_t stream = nullptr;
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
        stream_.reset(stream);
        void* memory = nullptr;
        check(cudaMallocHost(&memory, staging_bytes), "cudaMallocHost");
        staging_.reset(memory);
    }

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        make_current();
        void* memory = nullptr;
        check(cudaMalloc(&memory, std::max<std::size_t>(bytes, 1)), "cudaMalloc",
              fmt::format("{} bytes", bytes));
        return std::make_unique<DriverBuffer>(Owned<void*>(memory, [](void* old) { cudaFree(old); }), bytes);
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
            check(
                cudaLaunchKernel(ours.function, dim3(static_cast<unsigned>(groups)),
                                 dim3(static_cast<unsigned>(group_size)), pointers_.data(), 0, stream_.get()),
                "cudaLaunchKernel", ours.time.name);
        };
        if (!profiling_) return enqueue();

        Owned<cudaEvent_t> start = record(cudaEventDefault);
        enqueue();
        timed_.push_back({&ours.time, std::move(start), record(cudaEventDefault)});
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
            const Owned<cuda::Sequence**> recording(&sequence_, [](cuda::Sequence** own) { *own = nullptr; });
            launches();
        }
        make_current();
        if (graphs_.size() == most_sequences) graphs_.clear();
        const auto [known, is_new] = graphs_.try_emplace(
            sequence.bytes(), nullptr, [](cudaGraphExec_t old) { cudaGraphExecDestroy(old); });
        if (is_new) return check(sequence.launch(stream_.get()), "cudaLaunchKernel");
        if (!known->second) {
            cudaGraphExec_t graph = nullptr;
            check(sequence.instantiate(graph), "cudaGraphInstantiate");
            known->second.reset(graph);
        }
        check(cudaGraphLaunch(known->second.get(), stream_.get()), "cudaGraphLaunch");
    }

private:
    static constexpr std::size_t most_sequences = 64;

    struct TimedLaunch {
        KernelTime* total;
        Owned<cudaEvent_t> start;
        Owned<cudaEvent_t> end;
    };

    void check(cudaError_t code, std::string_view call, std::string_view subject = {}) const {
        if (code == cudaSuccess) return;
        fail(cuda::failure(subject.empty() ? std::string(call) : fmt::format("{} for {}", call, subject),
                           code));
    }

    /// The current device belongs to the thread, and another Gpu or library may have changed it.
    void make_current() const {
        int current = -1;
        if (cudaGetDevice(&current) != cudaSuccess || current != ordinal_) {
            check(cudaSetDevice(ordinal_), "cudaSetDevice");
        }
    }

    std::unique_ptr<DriverKernel> load(const KernelSource& source, const std::string& name) override {
        const auto entry = std::find_if(source.cuda_entries.begin(), source.cuda_entries.end(),
                                        [&](const CudaEntry& known) { return known.name == name; });
        if (entry == source.cuda_entries.end()) fail(fmt::format("{} has no kernel {}", source.name, name));
        make_current();
        // Loads the code now, so that a card without any fails here and not in its first launch.
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, entry->function), "cudaFuncGetAttributes", name);
        auto loaded = std::make_unique<CudaKernel>();
        loaded->function = entry->function;
        return loaded;
    }

    void* staging() override { return staging_.get(); }

    Completion copy(Direction direction, void* buffer, std::size_t offset, std::size_t bytes) override {
        make_current();
        void* const part = static_cast<char*>(buffer) + offset;
        check(direction == Direction::to_host
                  ? cudaMemcpyAsync(staging(), part, bytes, cudaMemcpyDeviceToHost, stream_.get())
                  : cudaMemcpyAsync(part, staging(), bytes, cudaMemcpyHostToDevice, stream_.get()),
              "cudaMemcpyAsync");
        return [this] { return has_ended(cudaStreamQuery(stream_.get()), "cudaStreamQuery"); };
    }

    Completion mark() override {
        make_current();
        return [this, event = std::shared_ptr<CUevent_st>(record(cudaEventDisableTiming))] {
            return has_ended(cudaEventQuery(event.get()), "cudaEventQuery");
        };
    }

    [[nodiscard]] bool has_ended(cudaError_t answer, std::string_view call) const {
        if (answer == cudaErrorNotReady) return false;
        check(answer, call);
        return true;
    }

    [[nodiscard]] Owned<cudaEvent_t> record(unsigned flags) const {
        cudaEvent_t handle = nullptr;
        check(cudaEventCreateWithFlags(&handle, flags), "cudaEventCreateWithFlags");
        Owned<cudaEvent_t> event(handle, [](cudaEvent_t old) { cudaEventDestroy(old); });
        check(cudaEventRecord(handle, stream_.get()), "cudaEventRecord");
        return event;
    }

    void collect_times() override {
        for (const TimedLaunch& timed : timed_) {
            float milliseconds = 0;
            check(cudaEventElapsedTime(&milliseconds, timed.start.get(), timed.end.get()),
                  "cudaEventElapsedTime");
            timed.total->seconds += static_cast<double>(milliseconds) * 1e-3;
            ++timed.total->launches;
        }
        timed_.clear();
    }

    int ordinal_;
    bool profiling_;
    Owned<cudaStream_t> stream_{nullptr, [](cudaStream_t old) { cudaStreamDestroy(old); }};
    Owned<void*> staging_{nullptr, [](void* old) { cudaFreeHost(old); }};
    std::vector<void*> pointers_;  ///< to a launch's arguments; kept for its capacity
    std::vector<TimedLaunch> timed_;
    cuda::Sequence* sequence_ = nullptr;  ///< while one is recorded
    std::map<std::string, Owned<cudaGraphExec_t>> graphs_;
};

}  // namespace

std::shared_ptr<Gpu> open_cuda(const Device& device, bool profiling) {
    return std::make_shared<CudaGpu>(device, profiling);
}

}  // namespace starstream::cl_util
