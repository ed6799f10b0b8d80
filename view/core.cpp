#include "view/core.hpp"

#include <algorithm>
#include <cmath>

#include "common/vec3.hpp"

namespace starstream::view {
namespace {

constexpr std::size_t most_candidates = 2048;
constexpr std::size_t candidates_per_member = 16;
constexpr std::size_t fewest_members = 16;
constexpr int iterations = 16;

}  // namespace

std::vector<std::uint32_t> evenly(std::size_t first, std::size_t end, std::size_t count) {
    std::vector<std::uint32_t> indices(count);
    for (std::uint64_t i = 0; i < count; ++i)
        indices[i] = static_cast<std::uint32_t>(first + i * (end - first) / count);
    return indices;
}

Core::Core(std::span<const SsPhase> bodies)
    : members_(evenly(0, bodies.size(), std::min(bodies.size(), most_candidates))) {
    const Vec3 middle = centre(bodies).position;
    const auto distance2 = [&](std::uint32_t i) {
        const Vec3 offset = bodies[i].position - middle;
        return is_finite(offset) ? dot(offset, offset) : HUGE_VAL;
    };
    const auto median = members_.begin() + std::ssize(members_) / 2;
    std::ranges::nth_element(members_, median, {}, distance2);
    radius_ = std::sqrt(distance2(*median));

    const std::size_t kept = std::max(members_.size() / candidates_per_member, fewest_members);
    if (kept >= members_.size()) return;
    std::ranges::nth_element(members_, members_.begin() + static_cast<std::ptrdiff_t>(kept), {}, distance2);
    members_.resize(kept);
}

// Weiszfeld's iteration from the mean. The softening keeps it from settling on one body.
SsPhase Core::centre(std::span<const SsPhase> bodies) const {
    const double softening2 = radius_ * radius_ + 1e-30;
    SsPhase centre{};
    for (int iteration = 0; iteration < iterations; ++iteration) {
        SsPhase sum{};
        double total = 0;
        for (const std::uint32_t i : members_) {
            const auto& [position, velocity] = bodies[i];
            if (!is_finite(position) || !is_finite(velocity)) continue;
            const Vec3 offset = position - centre.position;
            const double weight = iteration == 0 ? 1 : 1 / std::sqrt(dot(offset, offset) + softening2);
            sum.position += weight * position;
            sum.velocity += weight * velocity;
            total += weight;
        }
        const SsPhase next = {sum.position / total, sum.velocity / total};
        if (!is_finite(next.position) || !is_finite(next.velocity)) break;
        centre = next;
    }
    return centre;
}

}  // namespace starstream::view
