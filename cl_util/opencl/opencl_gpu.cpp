#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <mutex>

#include "cl_util/driver.hpp"
#include "cl_util/opencl/api.hpp"
#include "common/floating_point.hpp"
#include "common/log.hpp"
#include "common/thread_pool.hpp"

namespace starstream::cl_util {
namespace opencl {
namespace {

// No option that relaxes arithmetic may be added. Some compilers print warnings to standard error.
constexpr const char* build_options = "-cl-std=CL1.2 -w";
constexpr std::size_t longest_build_log = 8192;  // BOINC keeps 63 KiB of a task's messages

Owned<cl_context> own(cl_context context) {
    return {context, [](cl_context old) { api().clReleaseContext(old); }};
}
Owned<cl_command_queue> own(cl_command_queue queue) {
    return {queue, [](cl_command_queue old) { api().clReleaseCommandQueue(old); }};
}
Owned<cl_program> own(cl_program program) {
    return {program, [](cl_program old) { api().clReleaseProgram(old); }};
}
Owned<cl_kernel> own(cl_kernel kernel) {
    return {kernel, [](cl_kernel old) { api().clReleaseKernel(old); }};
}
Owned<cl_event> own(cl_event event) {
    return {event, [](cl_event old) { api().clReleaseEvent(old); }};
}
Owned<void*> own(cl_mem memory) {
    return {memory, [](void* old) { api().clReleaseMemObject(static_cast<cl_mem>(old)); }};
}

void CL_CALLBACK log_driver_error(const char* message, const void*, std::size_t, void*) {
    log::warning(fmt::format("the OpenCL driver reports: {}", message));
}

struct OpenClKernel final : DriverKernel {
    explicit OpenClKernel(cl_kernel kernel) : handle(own(kernel)) {}

    Owned<cl_kernel> handle;
    std::vector<std::string> arguments;  ///< the bytes that the driver holds for each
    std::uint64_t allocations = 0;       ///< the Gpu's count when they were set
};

class OpenClGpu final : public DriverGpu {
public:
    OpenClGpu(const Device& device, bool profiling)
        : DriverGpu(device),
          ids_(ids_of(device)),
          profiling_(profiling),
          has_doubles_(!device.fp64.empty()),
          context_(shared_context()),
          queue_(create("clCreateCommandQueue", cl_.clCreateCommandQueue, context_.get(), ids_.device,
                        profiling ? CL_QUEUE_PROFILING_ENABLE : 0)),
          staging_(std::make_unique<PageLocked>(*this, staging_bytes)) {}

    OpenClGpu(const OpenClGpu&) = delete;
    OpenClGpu& operator=(const OpenClGpu&) = delete;

    ~OpenClGpu() override {
        staging_.reset();
        try {
            finish();
        } catch (const std::exception& error) {
            log::detail(error.what());  // a lost device, whose work nobody wants
        }
    }

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        ++allocations_;
        return std::make_unique<DriverBuffer>(create_buffer(0, std::max<std::size_t>(bytes, 1)), bytes);
    }

    [[nodiscard]] bool has_doubles() const override { return has_doubles_; }

    std::unique_ptr<Mirror> mirror(Buffer& buffer, std::size_t offset, std::size_t bytes) override {
        return std::make_unique<OpenClMirror>(*this, buffer.handle(), offset, bytes);
    }

    void launch(Kernel& kernel, std::size_t groups, std::size_t group_size,
                std::initializer_list<Argument> arguments) override {
        if (groups == 0) return;
        auto& ours = static_cast<OpenClKernel&>(kernel);
        set_arguments(ours, arguments);
        const std::size_t items = groups * group_size;
        cl_event event = nullptr;
        check(cl_.clEnqueueNDRangeKernel(queue_.get(), ours.handle.get(), 1, nullptr, &items, &group_size, 0,
                                         nullptr, profiling_ ? &event : nullptr),
              "clEnqueueNDRangeKernel", ours.time.name);
        if (!profiling_) return;
        timed_.push_back({&ours.time, own(event)});
        if (timed_.size() == most_timed_launches) {
            finish();
            collect_times();
        }
    }

private:
    /// Host memory that the driver has allocated. It is freed behind any copy that is still queued.
    struct PageLocked {
        PageLocked(const OpenClGpu& owner, std::size_t bytes)
            : gpu(owner), buffer(gpu.create_buffer(CL_MEM_ALLOC_HOST_PTR, bytes)) {
            cl_int code = CL_SUCCESS;
            data = api().clEnqueueMapBuffer(gpu.queue_.get(), static_cast<cl_mem>(buffer.get()), CL_TRUE,
                                            CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &code);
            gpu.check(code, "clEnqueueMapBuffer");
        }
        ~PageLocked() {
            gpu.cl_.clEnqueueUnmapMemObject(gpu.queue_.get(), static_cast<cl_mem>(buffer.get()), data, 0,
                                            nullptr, nullptr);
        }
        PageLocked(const PageLocked&) = delete;
        PageLocked& operator=(const PageLocked&) = delete;

        const OpenClGpu& gpu;
        Owned<void*> buffer;
        void* data = nullptr;
    };

    class OpenClMirror final : public Mirror {
    public:
        OpenClMirror(const OpenClGpu& gpu, void* buffer, std::size_t offset, std::size_t bytes)
            : host_(gpu, bytes), buffer_(buffer), offset_(offset), bytes_(bytes) {}
        void send() override {
            host_.gpu.queue_copy(Direction::to_device, buffer_, offset_, bytes_, data(), nullptr);
        }
        void fetch() override {
            host_.gpu.queue_copy(Direction::to_host, buffer_, offset_, bytes_, data(), nullptr);
        }

    private:
        [[nodiscard]] void* data() const override { return host_.data; }

        PageLocked host_;
        void* buffer_;
        std::size_t offset_;
        std::size_t bytes_;
    };

    struct Program {
        const KernelSource* source;
        Owned<cl_program> handle;
    };
    struct TimedLaunch {
        KernelTime* total;
        Owned<cl_event> event;
    };

    void check(cl_int code, std::string_view call, std::string_view subject = {}) const {
        if (code == CL_SUCCESS) return;
        fail(failure(subject.empty() ? std::string(call) : fmt::format("{} for {}", call, subject), code));
    }

    /// Calls a clCreate... function, whose last parameter takes its code.
    template <typename Handle, typename... Parameters, typename... Values>
    Owned<Handle> create(std::string_view call, Handle (*function)(Parameters...), Values... values) const {
        cl_int code = CL_SUCCESS;
        Owned<Handle> handle = own(function(values..., &code));
        check(code, call);
        return handle;
    }

    /// Queues of one context overlap on a device, whereas contexts take turns on it.
    [[nodiscard]] std::shared_ptr<_cl_context> shared_context() const {
        static std::mutex mutex;
        static std::map<cl_device_id, std::weak_ptr<_cl_context>> contexts;
        const std::scoped_lock lock(mutex);
        if (auto known = contexts[ids_.device].lock()) return known;
        const std::array<cl_context_properties, 3> properties = {
            CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(ids_.platform), 0};
        std::shared_ptr<_cl_context> context =
            create("clCreateContext", cl_.clCreateContext, properties.data(), 1, &ids_.device,
                   log_driver_error, nullptr);
        contexts[ids_.device] = context;
        return context;
    }

    [[nodiscard]] Owned<void*> create_buffer(cl_mem_flags flags, std::size_t bytes) const {
        cl_int code = CL_SUCCESS;
        Owned<void*> memory =
            own(cl_.clCreateBuffer(context_.get(), CL_MEM_READ_WRITE | flags, bytes, nullptr, &code));
        check(code, "clCreateBuffer", fmt::format("{} bytes", bytes));
        return memory;
    }

    cl_program program_of(const KernelSource& source) {
        for (const Program& known : programs_) {
            if (known.source == &source) return known.handle.get();
        }
        const char* text = source.opencl_text.data();
        const std::size_t length = source.opencl_text.size();
        Owned<cl_program> program = create("clCreateProgramWithSource", cl_.clCreateProgramWithSource,
                                           context_.get(), 1, &text, &length);
        const std::string options =
            fmt::format("{}{}", build_options, has_doubles_ ? "" : " -DSS_NO_DOUBLES");
        const cl_int code =
            cl_.clBuildProgram(program.get(), 1, &ids_.device, options.c_str(), nullptr, nullptr);
        reset_floating_point_mode();  // the compiler may be a library that has only now been loaded
        if (code != CL_SUCCESS) {
            const std::string build_log =
                query_text(cl_.clGetProgramBuildInfo, program.get(), ids_.device, CL_PROGRAM_BUILD_LOG);
            fail(fmt::format("{}. The build log:\n{}",
                             failure(fmt::format("clBuildProgram for {}", source.name), code),
                             build_log.substr(0, longest_build_log)));
        }
        programs_.push_back({&source, std::move(program)});
        return programs_.back().handle.get();
    }

    std::unique_ptr<DriverKernel> load(const KernelSource& source, const std::string& name) override {
        cl_int code = CL_SUCCESS;
        auto loaded =
            std::make_unique<OpenClKernel>(cl_.clCreateKernel(program_of(source), name.c_str(), &code));
        check(code, "clCreateKernel", name);
        return loaded;
    }

    /// Passes on only the arguments that changed since the kernel's last launch.
    void set_arguments(OpenClKernel& kernel, std::initializer_list<Argument> arguments) const {
        if (kernel.allocations != allocations_) {  // a new buffer may have a freed one's handle
            kernel.arguments.clear();
            kernel.allocations = allocations_;
        }
        kernel.arguments.resize(arguments.size());
        cl_uint index = 0;
        for (const Argument& argument : arguments) {
            const std::string_view bytes(static_cast<const char*>(argument.data), argument.size);
            if (kernel.arguments[index] != bytes) {
                const cl_int code =
                    cl_.clSetKernelArg(kernel.handle.get(), index, argument.size, argument.data);
                if (code != CL_SUCCESS) {
                    check(code, "clSetKernelArg", fmt::format("argument {} of {}", index, kernel.time.name));
                }
                kernel.arguments[index] = bytes;
            }
            ++index;
        }
    }

    void* staging() override { return staging_->data; }

    void queue_copy(Direction direction, void* buffer, std::size_t offset, std::size_t bytes, void* host,
                    cl_event* event) const {
        auto* const memory = static_cast<cl_mem>(buffer);
        if (direction == Direction::to_host) {
            check(cl_.clEnqueueReadBuffer(queue_.get(), memory, CL_FALSE, offset, bytes, host, 0, nullptr,
                                          event),
                  "clEnqueueReadBuffer");
        } else {
            check(cl_.clEnqueueWriteBuffer(queue_.get(), memory, CL_FALSE, offset, bytes, host, 0, nullptr,
                                           event),
                  "clEnqueueWriteBuffer");
        }
    }

    Completion copy(Direction direction, void* buffer, std::size_t offset, std::size_t bytes) override {
        cl_event event = nullptr;
        queue_copy(direction, buffer, offset, bytes, staging(), &event);
        return completion_of(own(event));
    }

    Completion mark() override {
        cl_event event = nullptr;
        check(cl_.clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event),
              "clEnqueueMarkerWithWaitList");
        return completion_of(own(event));
    }

    Completion completion_of(std::shared_ptr<_cl_event> event) {
        check(cl_.clFlush(queue_.get()), "clFlush");
        return [this, event = std::move(event)] { return has_ended(event.get()); };
    }

    bool has_ended(cl_event event) const {
        cl_int status = CL_QUEUED;
        check(cl_.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr),
              "clGetEventInfo");
        if (status > CL_COMPLETE) return false;
        check(status, "a queued command");
        // Returns at once. Only this call, not the status, promises that the host sees the results.
        check(cl_.clWaitForEvents(1, &event), "clWaitForEvents");
        return true;
    }

    void collect_times() override {
        const auto clock = [&](const TimedLaunch& timed, cl_profiling_info moment) {
            cl_ulong nanoseconds = 0;
            check(cl_.clGetEventProfilingInfo(timed.event.get(), moment, sizeof nanoseconds, &nanoseconds,
                                              nullptr),
                  "clGetEventProfilingInfo");
            return nanoseconds;
        };
        for (const TimedLaunch& timed : timed_) {
            const cl_ulong time =
                clock(timed, CL_PROFILING_COMMAND_END) - clock(timed, CL_PROFILING_COMMAND_START);
            timed.total->seconds += static_cast<double>(time) * 1e-9;
            ++timed.total->launches;
        }
        timed_.clear();
    }

    const Api& cl_ = api();
    DeviceIds ids_;
    bool profiling_;
    bool has_doubles_;
    std::shared_ptr<_cl_context> context_;
    Owned<cl_command_queue> queue_;
    std::unique_ptr<PageLocked> staging_;
    std::vector<Program> programs_;
    std::vector<TimedLaunch> timed_;
    std::uint64_t allocations_ = 0;
};

}  // namespace
}  // namespace opencl

std::shared_ptr<Gpu> open_opencl(const Device& device, bool profiling) {
    return std::make_shared<opencl::OpenClGpu>(device, profiling);
}

}  // namespace starstream::cl_util
