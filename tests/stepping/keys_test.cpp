#include "nbody/gravity/formulas/keys.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "common/random.hpp"

namespace starstream::nbody {
namespace {

using Place = std::array<float, 3>;

/// The leading bits that two places share in a Morton key of unlimited length, below 2^21.
int shared_morton_bits(const Place& a, const Place& b) {
    int shared = 0;
    for (int axis = 0; axis < 3; ++axis, ++shared) {
        if (std::signbit(a[axis]) != std::signbit(b[axis])) return shared;
    }
    for (int bit = 20; bit > -60; --bit) {
        const auto digits = [bit](float x) { return std::floor(std::ldexp(std::abs(x), -bit)); };
        for (int axis = 0; axis < 3; ++axis, ++shared) {
            if (digits(a[axis]) != digits(b[axis])) return shared;
        }
    }
    return shared;
}

TEST(Keys, NestLikeAnOctreeOverAllTheirOctaves) {
    Random random(1);
    for (const int class_bits : {0, 1, 6}) {
        std::vector<std::pair<ss_u64, Place>> bodies(3000);
        for (auto& [key, place] : bodies) {
            const int octave = static_cast<int>(24 * random.close_open()) - 3;
            for (float& x : place) x = std::ldexp(static_cast<float>(2 * random.close_open() - 1), octave);
            key = ss_key(place.data(), 127, 0, class_bits);
        }
        std::ranges::sort(bodies);
        std::vector<ss_u64> sorted(bodies.size());
        std::ranges::transform(bodies, sorted.begin(), [](const auto& body) { return body.first; });
        const SsKeys keys = {sorted.data(), static_cast<int>(sorted.size()), class_bits};
        for (int i = 1; i + 1 < keys.count; ++i) {
            ASSERT_EQ(ss_shared_depth(keys, i - 1, i) <=> ss_shared_depth(keys, i, i + 1),
                      shared_morton_bits(bodies[i - 1].second, bodies[i].second) <=>
                          shared_morton_bits(bodies[i].second, bodies[i + 1].second))
                << i;
        }
    }
}

TEST(Keys, AreNeverAllOnes) {
    const Place corner = {-0x1p50F, -0x1p50F, -0x1p50F};
    for (const int class_bits : {0, 6})
        EXPECT_LT(ss_key(corner.data(), 127, (1U << class_bits) - 1, class_bits), ~ss_u64{0});
}

}  // namespace
}  // namespace starstream::nbody
