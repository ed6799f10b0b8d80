#include "view/pace.hpp"

#include <algorithm>
#include <cmath>

namespace starstream::view {
namespace {

/// Of a run's time. They leave a margin below the promised 1% and 10%.
constexpr double unwatched_share = 0.005;
constexpr double watched_share = 0.04;

/// However short a run is, its film has this many intervals, or one for each step.
constexpr std::int64_t fewest_intervals = 12;

/// Between the frames that an open page gets.
constexpr double live_seconds = 0.25;

constexpr double memory_seconds = 3;

/// What a look costs beyond its own time, in steps. A CPU evaluates the external field once more and refills
/// its caches, and a GPU idles until it has new work.
constexpr double hidden_cpu_steps = 0.4;
constexpr double hidden_gpu_steps = 2;

double share(bool watched) { return watched ? watched_share : unwatched_share; }

std::int64_t spacing_for(std::int64_t steps, std::int64_t intervals) {
    return std::max<std::int64_t>((steps + intervals - 1) / intervals, 1);
}

}  // namespace

Pace::Pace(std::int64_t steps, std::size_t frames)
    : even_spacing_(spacing_for(steps, std::max<std::int64_t>(static_cast<std::int64_t>(frames) - 1, 1))),
      widest_spacing_(std::max(spacing_for(steps, fewest_intervals), even_spacing_)) {}

void Pace::stepped(std::int64_t steps, double seconds, bool on_gpu) {
    const double kept = on_gpu == on_gpu_ ? memory_seconds / (memory_seconds + seconds) : 0;
    steps_ = kept * steps_ + static_cast<double>(steps);
    seconds_ = kept * seconds_ + seconds;
    on_gpu_ = on_gpu;
}

// A look that the system interrupted says little of the next.
void Pace::looked(double seconds) {
    look_seconds_ = look_seconds_ > 0 ? std::min(seconds, 2 * look_seconds_) : seconds;
}

std::int64_t Pace::spacing(bool watched) const {
    const double speed = steps_per_second();
    const double cost_in_steps = look_seconds_ * speed + (on_gpu_ ? hidden_gpu_steps : hidden_cpu_steps);
    auto wanted = static_cast<double>(even_spacing_);
    if (watched) wanted = std::min(wanted, live_seconds * speed);
    const double steps = std::ceil(std::max(wanted, cost_in_steps / share(watched)));
    return static_cast<std::int64_t>(std::min(steps, static_cast<double>(widest_spacing_)));
}

bool Pace::affords_look_after(double seconds, bool watched) const {
    return look_seconds_ <= share(watched) * seconds;
}

}  // namespace starstream::view
