#include "nbody/gravity/gpu/pacer.hpp"

#include <gtest/gtest.h>

namespace starstream::nbody {
namespace {

constexpr double work = 40'000;

TEST(Pacer, CutsSlowLaunchesAndLengthensFastPlans) {
    Pacer pacer(0.02);
    for (int i = 0; i < 10; ++i) pacer.observe(work, 0.5);
    EXPECT_LE(0.5 / pacer.parts(work), 0.02);
    EXPECT_LT(pacer.plan_work(0.1), work);
    for (int i = 0; i < 10; ++i) pacer.observe(work, 0.001);
    EXPECT_EQ(pacer.parts(work), 1);
    EXPECT_NEAR(pacer.plan_work(0.05), 50 * work, 1);
    EXPECT_LT(pacer.plan_work(3600), 200 * work) << "a suspended task would keep the device busy";
}

TEST(Pacer, IsNotMisledByOnePause) {
    Pacer pacer(0.02);
    pacer.observe(work, 0.001);
    pacer.observe(work, 3600);
    EXPECT_EQ(pacer.parts(work), 1);
}

TEST(Pacer, NeverCutsWithoutALimit) { EXPECT_EQ(Pacer(0).parts(1e12), 1); }

}  // namespace
}  // namespace starstream::nbody
