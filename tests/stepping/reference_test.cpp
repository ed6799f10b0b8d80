#include "tests/stepping/reference.hpp"

#include <gtest/gtest.h>

#include "tests/support/engines.hpp"

namespace starstream::nbody::testing {
namespace {

TEST(Reference, GivesTheBackEndsBits) {
    for (const auto& [theta, types] : {std::pair{1.0, 1}, {0.5, 1}, {1.0, 2}, {0.7, 5}}) {
        Problem problem = with_types(sphere(1201, {12, -7, 3}), types);
        problem.context.theta = theta;
        problem.bodies[9].position = {400, 30, -2};
        const double travel = types == 1 ? 0 : 0.02;
        const std::vector<Vec3> expected = ReferenceTree(problem, travel).accelerations();
        EXPECT_EQ(self_gravity(test::cpu_engines().back(), problem, travel), expected);
        EXPECT_EQ(self_gravity(test::device_engines().back(), problem, travel), expected);
    }
}

TEST(Reference, GivesTheBitsOfAWindow) {
    for (const int types : {1, 3}) {
        const Problem problem = with_types(sphere(1201, {12, -7, 3}), types);
        const Window window = {.first_step = 0, .rule = {.steps = 3, .travel = 0.02}, .left = 2, .start = {}};
        const std::vector<Body> expected = after_window(problem, window.rule);
        for (const cl_util::Engine& engine : {test::cpu_engines().back(), test::device_engines().back()}) {
            const std::vector<Body> got =
                nbody::evolve(engine,
                              {problem.context, problem.external(), problem.context.time_evolve,
                               problem.bodies, 0, &window},
                              3);
            EXPECT_EQ(first_difference(got, expected), std::nullopt) << engine.description;
        }
    }
}

}  // namespace
}  // namespace starstream::nbody::testing
