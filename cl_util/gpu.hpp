// One interface to an open CUDA or OpenCL device. Every call throws DeviceError, naming the device,
// the driver call and its code, if the driver fails.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace starstream::cl_util {

/// A kernel file in both forms, made by starstream_kernels() in cmake/kernels.cmake.
struct KernelSource {
    std::string_view name;
    std::string_view opencl_text;
    const void* cuda_image = nullptr;  ///< a fat binary, or an empty string in a build without CUDA
};

/// Device memory. It must not outlive its Gpu.
class Buffer {
public:
    virtual ~Buffer() = default;
    /// The `cl_mem` or the CUDA device pointer.
    [[nodiscard]] virtual void* const& handle() const = 0;
};

/// A kernel of a built program, owned by its Gpu.
class Kernel {
public:
    virtual ~Kernel() = default;
};

/// A kernel argument: a buffer, or a number or C struct of exactly the parameter's type.
struct Argument {
    // NOLINTBEGIN(google-explicit-constructor): a launch lists its arguments as they are
    Argument(const std::unique_ptr<Buffer>& buffer) : data(&buffer->handle()), size(sizeof(void*)) {}
    template <typename T>
    requires(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>) Argument(const T& value)
        : data(&value), size(sizeof(T)) {}
    // NOLINTEND(google-explicit-constructor)

    const void* data;
    std::size_t size;
};

/// A copy of part of a Buffer, in page-locked memory of the host. It must not outlive that Buffer.
class Mirror {
public:
    virtual ~Mirror() = default;

    /// Both only queue the copy. The host leaves the memory alone until a later Fence has been passed.
    virtual void send() = 0;
    virtual void fetch() = 0;

    template <typename T>
    [[nodiscard]] T* as() const {
        return static_cast<T*>(data());
    }

private:
    [[nodiscard]] virtual void* data() const = 0;
};

/// A point in the queue.
class Fence {
public:
    virtual ~Fence() = default;
    /// Returns once all that was queued before the fence is done. A long wait sleeps. A caller
    /// that has queued more work behind it can allow `slack` of lateness, and is woken less often.
    virtual void wait(std::chrono::nanoseconds slack) = 0;
    void wait() { wait({}); }
};

struct KernelTime {
    std::string name;
    std::int64_t launches = 0;
    double seconds = 0;
};

/// One context with one in-order queue, used by one thread at a time.
class Gpu {
public:
    virtual ~Gpu() = default;

    /// Builds `source` on first use, and finds a kernel in it. A failed build's error holds its log.
    [[nodiscard]] virtual Kernel& kernel(const KernelSource& source, std::string_view name) = 0;

    /// Memory of undefined content. A size of 0 is allowed.
    [[nodiscard]] virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;

    /// Both copies come after all queued work, and are complete on return. Their wait sleeps. `offset`
    /// counts bytes into the buffer.
    void write(Buffer& to, const void* from, std::size_t bytes, std::size_t offset = 0) {
        write_at(to, offset, from, bytes);
    }
    void read(const Buffer& from, void* to, std::size_t bytes, std::size_t offset = 0) {
        read_at(from, offset, to, bytes);
    }

    /// If not, kernels are built with SS_NO_DOUBLES.
    [[nodiscard]] virtual bool has_doubles() const { return true; }

    /// Only a device without doubles needs one, since it trades with the host at every step.
    [[nodiscard]] virtual std::unique_ptr<Mirror> mirror(Buffer& /*buffer*/, std::size_t /*offset*/,
                                                         std::size_t /*bytes*/) {
        throw std::logic_error("this driver has no mirrors");
    }

    /// The device's memory, in bytes.
    [[nodiscard]] virtual std::uint64_t memory() const = 0;

    /// Queues `groups` work-groups of `group_size` items and returns at once. No groups, no launch.
    virtual void launch(Kernel& kernel, std::size_t groups, std::size_t group_size,
                        std::initializer_list<Argument> arguments) = 0;

    /// Calls `launches`, which may do nothing with this Gpu but launch() and kernel(). A sequence that recurs
    /// with the same arguments may cost the host less in this way.
    virtual void launch_sequence(const std::function<void()>& launches) { launches(); }

    /// Marks the end of the queue, and sees that the device starts on what is in it.
    [[nodiscard]] virtual std::unique_ptr<Fence> fence() = 0;

    /// Waits, and returns each kernel's device time since the last call. Empty unless the device
    /// was opened with profiling.
    [[nodiscard]] virtual std::vector<KernelTime> take_profile() = 0;

    void finish() { fence()->wait(); }

    /// A new buffer that holds a copy of a contiguous range.
    template <typename Range>
    [[nodiscard]] std::unique_ptr<Buffer> upload(const Range& values) {
        const std::size_t bytes = std::span(values).size_bytes();
        std::unique_ptr<Buffer> buffer = allocate(bytes);
        write(*buffer, std::data(values), bytes);
        return buffer;
    }

private:
    virtual void write_at(Buffer& to, std::size_t offset, const void* from, std::size_t bytes) = 0;
    virtual void read_at(const Buffer& from, std::size_t offset, void* to, std::size_t bytes) = 0;
};

}  // namespace starstream::cl_util
