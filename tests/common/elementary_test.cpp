#include "common/elementary.h"

#include <gtest/gtest.h>

#include <cmath>

#include "common/random.hpp"
#include "tests/common/ulps.hpp"

namespace starstream {
namespace {

TEST(Elementary, ExpIsWithinTwoUlps) {
    Random random(1);
    for (int i = 0; i < 20'000; ++i) {
        const double x = (random.open_open() - 0.5) * (i % 2 == 0 ? 1416 : 2);
        ASSERT_LT(ulps(ss_exp(x), expl(x)), 2) << x;
    }
}

TEST(Elementary, LogIsWithinTwoUlps) {
    Random random(2);
    for (int i = 0; i < 20'000; ++i) {
        const double x = std::exp(i % 2 == 0 ? random.open_open() * 1450 - 742 : random.open_open() - 0.5);
        ASSERT_LT(ulps(ss_log(x), logl(x)), 2) << x;
    }
}

TEST(Elementary, EndsOfTheRange) {
    EXPECT_EQ(ss_exp(0), 1);
    EXPECT_EQ(ss_exp(-1e300), 0);
    EXPECT_EQ(ss_exp(1e300), INFINITY);
    EXPECT_TRUE(std::isnan(ss_exp(NAN)));
    EXPECT_EQ(ss_log(1), 0);
    EXPECT_EQ(ss_log(0), -INFINITY);
    EXPECT_EQ(ss_log(INFINITY), INFINITY);
    EXPECT_TRUE(std::isnan(ss_log(-1)));
    EXPECT_TRUE(std::isnan(ss_log(NAN)));
}

}  // namespace
}  // namespace starstream
