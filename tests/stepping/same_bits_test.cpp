#include <gtest/gtest.h>

#include <algorithm>

#include "tests/stepping/fixtures.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody::testing {
namespace {

void expect_same_bits(const Problem& problem, std::int64_t steps) {
    const std::vector<Body> expected = evolve(test::scalar_engine(), problem, steps);
    ASSERT_NE(first_difference(expected, problem.bodies), std::nullopt);
    for (const cl_util::Engine& engine : test::nbody_engines()) {
        SCOPED_TRACE(engine.description);
        EXPECT_EQ(first_difference(evolve(engine, problem, steps), expected), std::nullopt);
    }
}

TEST(SameBits, ForAnyNumberOfBodies) {
    for (const std::size_t count : {1, 2, 33, 64, 65, 256, 257, 1024, 3001, 4097}) {
        SCOPED_TRACE(count);
        expect_same_bits(in_galaxy(sphere(count, {12, -7, 3})), 2);
    }
}

TEST(SameBits, InTheDirectSum) {
    Problem problem = in_galaxy(sphere(301, {12, -7, 3}));
    problem.context.criterion = Criterion::exact;
    expect_same_bits(problem, 3);
}

TEST(SameBits, WithSofteningByType) {
    for (const auto& [count, types] : {std::pair{33, 3}, {65, 2}, {70, 64}, {1500, 2}, {1500, 11}}) {
        SCOPED_TRACE(types);
        expect_same_bits(with_types(sphere(count, {12, -7, 3}), types), 2);
    }
}

TEST(SameBits, ATableOfEqualEntriesIsOneNumber) {
    const Problem plain = sphere(500);
    Problem typed = with_types(plain, 3);
    std::ranges::fill(typed.context.softening.eps2, plain.context.softening.least());
    const cl_util::Engine& engine = test::cpu_engines().back();
    EXPECT_EQ(first_difference(evolve(engine, typed, 2), evolve(engine, plain, 2)), std::nullopt);
}

TEST(SameBits, WhenListsAndTheStackFill) {
    Problem problem = sphere(8000);
    problem.context.theta = 0.2;
    problem.context.softening = {{1e-8}};
    const std::vector<Body> expected = evolve(test::cpu_engines().back(), problem, 1);
    for (const cl_util::Engine& engine : test::nbody_devices()) {
        EXPECT_EQ(first_difference(evolve(engine, problem, 1), expected), std::nullopt);
    }
}

TEST(SameBits, WithCoincidentMasslessAndDistantBodies) {
    Problem problem = sphere(1500);
    for (std::size_t i = 0; i < 300; ++i) problem.bodies[3 * i] = problem.bodies[1];
    for (std::size_t i = 1000; i < 1400; ++i) problem.bodies[i].mass = 0;
    problem.bodies[5].position = {1e6, -3e5, 2};
    problem.bodies[7].position = {-1e40, 1e40, 1e-300};
    expect_same_bits(problem, 3);
}

TEST(SameBits, WhenAllBodiesAreMasslessOrAtOnePlace) {
    Problem problem = sphere(200);
    for (Body& body : problem.bodies) body.position = {};
    expect_same_bits(problem, 2);
    for (Body& body : problem.bodies) body.mass = 0;
    expect_same_bits(problem, 2);
}

TEST(SameBits, HoweverLaunchesAreCut) {
    for (const Criterion criterion : {Criterion::tree_code, Criterion::exact}) {
        Problem problem = sphere(900);
        problem.context.criterion = criterion;
        const std::vector<Body> expected = evolve(test::scalar_engine(), problem, 4);
        for (cl_util::Engine engine : test::nbody_devices()) {
            engine.launch_seconds = 1e-6;
            EXPECT_EQ(first_difference(evolve(engine, problem, 4), expected), std::nullopt);
        }
    }
}

// As little as launches every kernel, for the simulator of scripts/test-devices.
TEST(SameBits, InAShortWindowAndASurvey) {
    const Problem tree = in_galaxy(with_types(sphere(260, {12, -7, 3}), 2));
    const Problem direct = in_galaxy(sphere(20, {12, -7, 3}));
    const Window window = {.first_step = 0, .rule = {.steps = 2, .travel = 0.02}, .left = 1, .start = {}};
    for (const Problem& problem : {tree, direct}) {
        const ExternalField field = problem.external();
        const Start start = {problem.context, field, problem.context.time_evolve, problem.bodies, 0, &window};
        const std::vector<Body> expected = evolve(test::scalar_engine(), start, 2);
        for (const cl_util::Engine& engine : test::nbody_devices())
            EXPECT_EQ(first_difference(evolve(engine, start, 2), expected), std::nullopt)
                << engine.description;
    }
}

TEST(Resume, LookingChangesNothing) {
    Problem problem = in_galaxy(sphere(300, {12, -7, 3}));
    problem.context.timestep = 2e-4;
    const std::vector<Body> expected = evolve(test::scalar_engine(), problem, 15);
    for (const cl_util::Engine& engine : test::nbody_engines()) {
        SCOPED_TRACE(engine.description);
        std::vector<Body> bodies = problem.bodies;
        Stepper stepper(engine);
        const Stepper::Member member = problem.add_to(stepper);
        for (const int steps : {0, 1, 0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}) {
            stepper.advance(steps);
            stepper.read(member, bodies);
            stepper.wait();
        }
        EXPECT_EQ(first_difference(bodies, expected), std::nullopt);
    }
}

TEST(SelfTest, PassesOnWorkingDevices) {
    for (const std::size_t bodies : {3, 5000}) {
        const Problem problem = in_galaxy(sphere(bodies));
        for (const cl_util::Engine& engine : test::nbody_devices()) {
            EXPECT_NO_THROW(check_device(engine, {problem.context, problem.external(),
                                                  problem.context.time_evolve, problem.bodies, 0}));
        }
    }
}

TEST(Divergence, IsReportedAndLeavesTheBodies) {
    Problem problem = sphere(100);
    problem.context.timestep = 1e3;
    problem.bodies[40].velocity.y = 1e307;
    for (const cl_util::Engine& engine : test::nbody_engines()) {
        SCOPED_TRACE(engine.description);
        std::vector<Body> bodies = problem.bodies;
        Stepper stepper(engine);
        const Stepper::Member member = problem.add_to(stepper);
        stepper.advance(3);
        EXPECT_THROW(stepper.read(member, bodies), DivergenceError);
        EXPECT_EQ(first_difference(bodies, problem.bodies), std::nullopt);
    }
}

}  // namespace
}  // namespace starstream::nbody::testing
