#include "nbody/gravity/cpu/key_sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace starstream::nbody {
namespace {

TEST(KeySort, EqualsAStableSortForClusteredAndEqualKeys) {
    std::mt19937_64 random(11);
    ThreadPool threads(3);
    for (int trial = 0; trial < 24; ++trial) {
        const int count = 1 + static_cast<int>(random() % (trial % 2 == 0 ? 9000 : 100));
        const std::uint64_t centre = random() >> 2;
        const int least_shift = trial % 3 == 0 ? 60 : 2;
        std::vector<std::uint64_t> keys(count);
        for (std::uint64_t& key : keys) {
            const std::uint64_t shift = least_shift + random() % (64 - least_shift);
            key = centre + (random() >> shift);
        }
        std::vector<std::uint32_t> expected(count);
        std::iota(expected.begin(), expected.end(), 0);
        std::ranges::stable_sort(expected, {}, [&](std::uint32_t i) { return keys[i]; });

        KeySort sort(threads, count);
        std::vector<std::uint32_t> reported(count);
        sort.sort(
            [&](int begin, int end, std::uint64_t* out) { std::copy(&keys[begin], keys.data() + end, out); },
            [&](int begin, int end) {
                for (int rank = begin; rank < end; ++rank) reported[rank] = sort.order()[rank];
            });
        ASSERT_EQ(reported, expected) << trial;
        ASSERT_TRUE(std::ranges::is_sorted(sort.keys()));
    }
}

}  // namespace
}  // namespace starstream::nbody
