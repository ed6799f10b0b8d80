#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>

namespace starstream::cl_util {

/// When to ask a device whether it has finished. The drivers' own waits either spin, which costs a
/// volunteer a core, or wake late. This one sleeps through most of the time that recent waits took,
/// then asks at intervals that grow with the time waited.
class WaitSchedule {
public:
    using Duration = std::chrono::nanoseconds;

    /// How long to sleep when `waited` has passed and the device is still busy. Zero is "ask again".
    [[nodiscard]] Duration next_nap(Duration waited) const;

    /// Notes a wait at whose last unsuccessful question `busy_for` had passed.
    void record(Duration busy_for);

private:
    std::array<Duration, 4> recent_{};
    std::size_t next_ = 0;
};

/// Returns true once `done()`, or false after an hour of sleep: the device has hung. No nap is
/// shorter than `slack`.
[[nodiscard]] bool wait_until(const std::function<bool()>& done, WaitSchedule& schedule,
                              WaitSchedule::Duration slack = {});

}  // namespace starstream::cl_util
