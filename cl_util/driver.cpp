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

void DriverGpu::write_at(Buffer& to, std::size_t offset, const void* from, std::size_t bytes) {
    check_fits(to, offset + bytes);
    for (std::size_t done = 0; done < bytes; done += staging_bytes) {
        const std::size_t part = std::min(staging_bytes, bytes - done);
        std::memcpy(staging(), static_cast<const char*>(from) + done, part);
        wait(copy(Direction::to_device, to.handle(), offset + done, part), write_schedule_);
    }
}

void DriverGpu::read_at(const Buffer& from, std::size_t offset, void* to, std::size_t bytes) {
    check_fits(from, offset + bytes);
    for (std::size_t done = 0; done < bytes; done += staging_bytes) {
        const std::size_t part = std::min(staging_bytes, bytes - done);
        wait(copy(Direction::to_host, from.handle(), offset + done, part), read_schedule_);
        std::memcpy(static_cast<char*>(to) + done, staging(), part);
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
