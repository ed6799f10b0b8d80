#include "nbody/gravity/self_potential.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/stepping/fixtures.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody::testing {
namespace {

TEST(SelfPotential, IsTheSumOverAllOtherBodiesOnEveryEngine) {
    for (const Problem& problem : {sphere(40), sphere(1500, {30, -7, 3}), with_types(sphere(900), 3)}) {
        const Softening& softening = problem.context.softening;
        const std::vector<double> potentials =
            self_potential(test::scalar_engine(), softening, problem.bodies);
        EXPECT_EQ(self_potential(test::cpu_engines().back(), softening, problem.bodies), potentials);
        for (std::size_t i = 0; i < problem.bodies.size(); i += 7) {
            const Body& target = problem.bodies[i];
            double exact = 0;
            for (const Body& source : problem.bodies) {
                const double softening_length = std::sqrt(softening.between(target.type, source.type));
                if (&source != &target)
                    exact -=
                        source.mass / std::hypot(length(source.position - target.position), softening_length);
            }
            EXPECT_NEAR(potentials[i] / exact, 1, 5e-4) << i;
        }
    }
}

}  // namespace
}  // namespace starstream::nbody::testing
