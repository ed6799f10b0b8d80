#include "nbody/stepping/pacer.hpp"

#include <algorithm>

namespace starstream::nbody {
namespace {

/// By the estimate, and so half of this on a busy device.
constexpr double batch_seconds = 0.06;

/// A launch of less than this is mostly overhead, which must not be taken for a slower step.
constexpr double shortest_launch_seconds = 5e-4;

/// Drivers block a launch, and may spin, once about a thousand are queued.
constexpr double most_steps = 40;
constexpr double most_parts = 1e5;

}  // namespace

Pacer::Pacer(double launch_seconds, double step_seconds)
    : launch_seconds_(launch_seconds), step_seconds_(step_seconds) {}

int Pacer::parts() const {
    if (launch_seconds_ <= 0 || step_seconds_ <= launch_seconds_) return 1;
    const double launch = std::max(launch_seconds_, shortest_launch_seconds);
    return static_cast<int>(std::min(1 + step_seconds_ / launch, most_parts));
}

int Pacer::batch() const {
    return static_cast<int>(std::clamp(batch_seconds / step_seconds_, 1.0, most_steps));
}

double Pacer::slack_seconds(int steps) const {
    return observed_ ? std::min(steps * step_seconds_, batch_seconds) / 6 : 0;
}

void Pacer::observe(int steps, double seconds) {
    observed_ = true;
    step_seconds_ = std::clamp(seconds / steps, step_seconds_ / 16, 2 * step_seconds_);
}

}  // namespace starstream::nbody
