#include "nbody/stepping/pacer.hpp"

#include <gtest/gtest.h>

namespace starstream::nbody {
namespace {

TEST(Pacer, CutsSlowStepsAndBatchesFastOnes) {
    Pacer pacer(0.02, 0.01);
    for (int i = 0; i < 10; ++i) pacer.observe(1, 0.5);
    EXPECT_LE(0.5 / pacer.parts(), 0.02);
    EXPECT_EQ(pacer.batch(), 1);
    for (int i = 0; i < 10; ++i) pacer.observe(10, 0.039);
    EXPECT_EQ(pacer.parts(), 1);
    EXPECT_EQ(pacer.batch(), 15);
    EXPECT_LT(pacer.slack_seconds(15), 15 * 0.0039 / 2) << "the device would run dry";
}

TEST(Pacer, IsNotMisledByOnePause) {
    Pacer pacer(0.02, 0.001);
    pacer.observe(10, 3600);
    EXPECT_EQ(pacer.parts(), 1);
}

TEST(Pacer, NeverCutsWithoutALimit) { EXPECT_EQ(Pacer(0, 100).parts(), 1); }

}  // namespace
}  // namespace starstream::nbody
