// No float of the tree is ever subnormal; nbody/gravity/formulas/grains.h says why.
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "common/floating_point.hpp"
#include "common/random.hpp"
#include "tests/stepping/reference.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody::testing {
namespace {

/// Clumps whose places, shapes, masses and softenings each range over many more orders than a float does.
Problem wild_problem(std::uint32_t seed) {
    Random random(seed);
    const auto chance = [&](double share) { return random.close_open() < share; };
    const auto power = [&](double least, double most) {
        return std::exp2(least + (most - least) * random.close_open());
    };
    const double reach = std::array{12, 40, 70, 140}[seed % 4];  // octaves
    const auto shrunk = [&](double x) { return chance(0.1) ? 0 : chance(0.4) ? x * power(-reach, 0) : x; };

    Problem problem = with_types(sphere(200), 1 + static_cast<int>(seed % 3));
    problem.context.theta = chance(0.5) ? 1 : 0.5;
    problem.context.timestep = 0x1p-200;
    const double softening = power(-reach, reach / 4);
    for (double& eps2 : problem.context.softening.eps2) eps2 *= softening * softening;
    if (chance(0.3)) problem.context.softening.eps2.back() *= power(0, reach);

    Vec3 centre{};
    Vec3 shape{};
    double mass = 0;
    for (Body& body : problem.bodies) {
        if (&body == problem.bodies.data() || chance(0.04)) {
            const double distance = chance(0.5) ? 1 : power(-reach / 2, reach / 2);
            const double size = chance(0.5) ? distance : shrunk(distance);
            centre = {shrunk(distance), shrunk(-distance), shrunk(distance)};
            shape = {shrunk(size), shrunk(size), shrunk(size)};
            mass = shrunk(1);
        }
        const Vec3 at = body.position;
        body.position = centre + Vec3{at.x * shape.x, at.y * shape.y, at.z * shape.z};
        body.mass = chance(0.2) ? shrunk(mass) : mass;
    }
    return problem;
}

/// Whether `work` gives any subnormal result on this thread. Without the flush, an exact one raises no flag.
template <typename Work>
bool underflows(const Work& work) {
    reset_floating_point_mode();
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
    work();
    const bool raised = std::fetestexcept(FE_UNDERFLOW) != 0;
    reset_floating_point_mode();
    return raised;
}

TEST(Underflow, TheFlagWouldShowIt) {
    volatile float x = 1e-20F;
    EXPECT_TRUE(underflows([&] { x = ss_fmaf(x, x, 0.0F); }));
}

TEST(Underflow, NoInputCausesItOrAnOverflow) {
    for (std::uint32_t seed = 0; seed < 300; ++seed) {
        const Problem problem = wild_problem(seed);
        const WindowRule rule = {2, std::ldexp(1.0, static_cast<int>(seed * 7 % 120) - 80)};
        std::vector<Body> bodies;
        ASSERT_FALSE(underflows([&] { bodies = after_window(problem, rule); })) << seed;
        for (const Body& body : bodies) ASSERT_TRUE(is_finite(body.velocity)) << seed;
    }
}

// scripts/test-devices repeats this on a device that flushes subnormals.
TEST(Underflow, WildInputGivesTheSameBitsEverywhere) {
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        const Problem problem = wild_problem(seed);
        const std::vector<Vec3> expected = self_gravity(test::cpu_engines().back(), problem, 1e-3);
        for (const cl_util::Engine& engine : test::nbody_devices())
            ASSERT_EQ(self_gravity(engine, problem, 1e-3), expected) << engine.description << ", " << seed;
    }
}

}  // namespace
}  // namespace starstream::nbody::testing
