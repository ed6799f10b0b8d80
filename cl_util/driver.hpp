// What the CUDA and OpenCL back ends share. Nothing outside cl_util includes this.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cl_util/devices.hpp"
#include "cl_util/gpu.hpp"
#include "cl_util/waiter.hpp"

namespace starstream::cl_util {

[[nodiscard]] std::shared_ptr<Gpu> open_cuda(const Device& device, bool profiling);
[[nodiscard]] std::shared_ptr<Gpu> open_opencl(const Device& device, bool profiling);

/// Owns a driver's handle, which `release` frees.
template <typename Pointer>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, std::function<void(Pointer)>>;

class DriverBuffer final : public Buffer {
public:
    DriverBuffer(Owned<void*> memory, std::size_t bytes)
        : memory_(std::move(memory)), handle_(memory_.get()), bytes_(bytes) {}
    [[nodiscard]] void* const& handle() const override { return handle_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    Owned<void*> memory_;
    void* handle_;
    std::size_t bytes_;
};

struct DriverKernel : Kernel {
    const KernelSource* source = nullptr;
    KernelTime time;  ///< its name, and its share of the profile
};

/// The part of a Gpu that is the same for every driver.
class DriverGpu : public Gpu {
public:
    Kernel& kernel(const KernelSource& source, std::string_view name) final;
    [[nodiscard]] std::uint64_t memory() const final { return memory_; }
    std::unique_ptr<Fence> fence() final;
    std::vector<KernelTime> take_profile() final;

protected:
    /// Whether a queued command has ended. Throws if it has failed.
    using Completion = std::function<bool()>;
    enum class Direction { to_device, to_host };

    /// Copies pass through page-locked memory of this size. With ordinary memory, NVIDIA's
    /// "asynchronous" copies spin until all earlier work is done.
    static constexpr std::size_t staging_bytes = std::size_t{4} << 20;
    static constexpr std::size_t most_timed_launches = 4096;  ///< whose events are held at one time

    explicit DriverGpu(const Device& device) : label_(label(device)), memory_(device.global_memory) {}

    [[nodiscard]] virtual std::unique_ptr<DriverKernel> load(const KernelSource& source,
                                                             const std::string& name) = 0;
    [[nodiscard]] virtual void* staging() = 0;
    /// Queues a copy between the start of staging() and `offset` in the buffer.
    [[nodiscard]] virtual Completion copy(Direction direction, void* buffer, std::size_t offset,
                                          std::size_t bytes) = 0;
    [[nodiscard]] virtual Completion mark() = 0;
    /// Adds the durations of the timed launches, which have all ended, to their kernels.
    virtual void collect_times() = 0;

    /// Throws DeviceError with the device's label before `message`.
    [[noreturn]] void fail(std::string_view message) const;

private:
    class QueueFence;

    void write_at(Buffer& to, std::size_t offset, const void* from, std::size_t bytes) final;
    void read_at(const Buffer& from, std::size_t offset, void* to, std::size_t bytes) final;
    void wait(const Completion& done, WaitSchedule& schedule, std::chrono::nanoseconds slack = {}) const;

    std::string label_;
    std::uint64_t memory_;
    std::vector<std::unique_ptr<DriverKernel>> kernels_;
    // Apart, since a run's waits of each kind tend to last alike.
    WaitSchedule fence_schedule_;
    WaitSchedule read_schedule_;
    WaitSchedule write_schedule_;
};

}  // namespace starstream::cl_util
