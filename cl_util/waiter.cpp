#include "cl_util/waiter.hpp"

#include <algorithm>

#include "cl_util/system.hpp"

namespace starstream::cl_util {
namespace {

using namespace std::chrono_literals;
using Duration = WaitSchedule::Duration;

constexpr Duration shortest_nap = 20us;  // a shorter sleep costs as much as the time that it frees
constexpr Duration longest_nap = 1ms;
constexpr Duration longest_forecast = 40ms;  // bounds the loss when a short wait follows long ones
constexpr Duration patience = 1h;

}  // namespace

Duration WaitSchedule::next_nap(Duration waited) const {
    const Duration forecast = std::min(*std::min_element(recent_.begin(), recent_.end()), longest_forecast);
    // Waking early keeps the forecast honest: only a device seen busy proves that a wait was long.
    const Duration sure = forecast * 7 / 8;
    if (waited + shortest_nap < sure) return sure - waited;
    if (waited < shortest_nap) return Duration::zero();
    // The device idles for half a nap on average, since its next work often depends on this.
    return std::clamp(waited / 32, shortest_nap, longest_nap);
}

void WaitSchedule::record(Duration busy_for) {
    recent_[next_] = busy_for;
    next_ = (next_ + 1) % recent_.size();
}

bool wait_until(const std::function<bool()>& done, WaitSchedule& schedule, Duration slack) {
    using Clock = std::chrono::steady_clock;
    if (done()) return true;
    const Clock::time_point start = Clock::now();
    Duration waited{};
    Duration slept{};  // not the clock, which runs on while a process is stopped or starved
    do {
        waited = Clock::now() - start;
        const Duration time = std::max(schedule.next_nap(waited), slack);
        if (time > Duration::zero()) nap(time);
        slept += time;
        if (slept > patience) return false;
    } while (!done());
    schedule.record(waited);
    return true;
}

}  // namespace starstream::cl_util
