#include "cl_util/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "common/error.hpp"

namespace starstream::cl_util {
namespace {

void check_fits(const Buffer& buffer, std::size_t bytes) {
    const std::size_t size = static_cast<const DriverBuffer&>(buffer).bytes();
    if (bytes > size)
        throw std::out_of_range(fmt::format("a copy of {} bytes in a buffer of {}", bytes, size));
}

}  // namespace

class DriverGpu::QueueFence final : public Fence {
public:
    QueueFence(DriverGpu& gpu, Completion done) : gpu_(gpu), done_(std::move(done)) {}
    void wait(std::chrono::nanoseconds slack) override { gpu_.wait(done_, gpu_.fence_schedule_, slack); }

private:
    DriverGpu& gpu_;
    Completion done_;
};

Kernel& DriverGpu::kernel(const KernelSource& source, std::string_view name) {
    for (const std::unique_ptr<DriverKernel>& known : kernels_) {
        if (known->source == &source && known->time.name == name) return *known;
    }
    DriverKernel& loaded = *kernels_.emplace_back(load(source, std::string(name)));
    loaded.source = &source;
    loaded.time.name = name;
    return loaded;
}

void DriverGpu::write(Buffer& to, const void* from, std::size_t bytes) {
    check_fits(to, bytes);
    for (std::size_t offset = 0; offset < bytes; offset += staging_bytes) {
        const std::size_t part = std::min(staging_bytes, bytes - offset);
        std::memcpy(staging(), static_cast<const char*>(from) + offset, part);
        wait(copy(Direction::to_device, to.handle(), offset, part), write_schedule_);
    }
}

void DriverGpu::read(const Buffer& from, void* to, std::size_t bytes) {
    check_fits(from, bytes);
    for (std::size_t offset = 0; offset < bytes; offset += staging_bytes) {
        const std::size_t part = std::min(staging_bytes, bytes - offset);
        wait(copy(Direction::to_host, from.handle(), offset, part), read_schedule_);
        std::memcpy(static_cast<char*>(to) + offset, staging(), part);
    }
}

std::unique_ptr<Fence> DriverGpu::fence() { return std::make_unique<QueueFence>(*this, mark()); }

std::vector<KernelTime> DriverGpu::take_profile() {
    finish();
    collect_times();
    std::vector<KernelTime> profile;
    for (const std::unique_ptr<DriverKernel>& known : kernels_) {
        if (known->time.launches > 0) profile.push_back(std::exchange(known->time, {known->time.name}));
    }
    return profile;
}

void DriverGpu::fail(std::string_view message) const {
    throw DeviceError(fmt::format("{}: {}", label_, message));
}

void DriverGpu::wait(const Completion& done, WaitSchedule& schedule, std::chrono::nanoseconds slack) const {
    if (!wait_until(done, schedule, slack)) fail("no answer for an hour");
}

}  // namespace starstream::cl_util
