#include "nbody/gravity/gpu/pacer.hpp"

#include <algorithm>

namespace starstream::nbody {
namespace {

constexpr double longest_plan_seconds = 0.1;

/// A launch of less than this is mostly overhead, which must not be taken for slower work.
constexpr double shortest_launch_seconds = 5e-4;
constexpr double most_parts = 1e5;

}  // namespace

int Pacer::parts(double work) const {
    const double seconds = work * unit_seconds_;
    if (launch_seconds_ <= 0 || seconds <= launch_seconds_) return 1;
    return static_cast<int>(
        std::min(1 + seconds / std::max(launch_seconds_, shortest_launch_seconds), most_parts));
}

double Pacer::plan_work(double seconds) const {
    return std::min(seconds, longest_plan_seconds) / unit_seconds_;
}

void Pacer::observe(double work, double seconds) {
    unit_seconds_ = std::clamp(seconds / work, unit_seconds_ / 16, 2 * unit_seconds_);
}

}  // namespace starstream::nbody
