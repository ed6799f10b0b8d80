#include "app/idle_gpu.hpp"

#include <gtest/gtest.h>

namespace starstream::app {
namespace {

TEST(IdleGpu, WaitsForAQuarterOfAnHourOfWorkAndNoMore) {
    const IdleGpu gpu(100, 0.5);
    EXPECT_FALSE(gpu.waits_too_long(101, 0.5001));  // too soon to tell
    EXPECT_FALSE(gpu.waits_too_long(110, 0.51));    // 490 s are left
    EXPECT_TRUE(gpu.waits_too_long(110, 0.505));    // 990 s
}

TEST(IdleGpu, WorkThatShowsNoProgressGetsThatLongToo) {
    const IdleGpu gpu(0, 0.25);
    EXPECT_FALSE(gpu.waits_too_long(800, 0.25));
    EXPECT_TRUE(gpu.waits_too_long(1000, 0.25));
}

TEST(IdleGpu, OneThatFailsAtOnceHasNotWorked) {
    EXPECT_FALSE(IdleGpu(2, 0.9).has_worked());
    EXPECT_TRUE(IdleGpu(300, 0.1).has_worked());
}

}  // namespace
}  // namespace starstream::app
