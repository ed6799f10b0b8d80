// Physics that needs no reference program.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/stepping/fixtures.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody::testing {
namespace {

struct Totals {
    double energy = 0;
    Vec3 momentum{};
    Vec3 spin{};
    double momentum_size = 0;  ///< the sums of the bodies' magnitudes
    double spin_size = 0;
};

Totals totals(const std::vector<Body>& bodies, double eps2) {
    Totals sum;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const Body& body = bodies[i];
        const Vec3 momentum = body.mass * body.velocity;
        sum.energy += dot(momentum, body.velocity) / 2;
        sum.momentum += momentum;
        sum.spin += cross(body.position, momentum);
        sum.momentum_size += length(momentum);
        sum.spin_size += length(cross(body.position, momentum));
        for (std::size_t j = 0; j < i; ++j) {
            const Vec3 d = bodies[j].position - body.position;
            sum.energy -= body.mass * bodies[j].mass / std::sqrt(dot(d, d) + eps2);
        }
    }
    return sum;
}

/// Runs for about four crossing times.
void expect_conservation(const Problem& problem, double energy_tolerance, double momentum_tolerance) {
    const Totals before = totals(problem.bodies, problem.context.softening.least());
    const Totals after =
        totals(evolve(test::cpu_engines().back(), problem, 500), problem.context.softening.least());
    EXPECT_NEAR(after.energy / before.energy, 1, energy_tolerance);
    EXPECT_LT(length(after.momentum - before.momentum), momentum_tolerance * before.momentum_size);
    EXPECT_LT(length(after.spin - before.spin), momentum_tolerance * before.spin_size);
}

TEST(Isolation, TheDirectSumConservesEnergyAndMomenta) {
    Problem problem = sphere(200);
    problem.context.criterion = Criterion::exact;
    expect_conservation(problem, 2e-4, 1e-13);
}

TEST(Isolation, TheTreeConservesThemToItsAccuracy) { expect_conservation(sphere(1000), 1e-3, 1e-3); }

TEST(Isolation, LongWindowsDrainNoEnergyFromASoftSphere) {
    constexpr double eps2 = 4e-3;
    Problem problem = sphere(2500);
    problem.context.softening = {{eps2}};
    problem.context.timestep = 3e-4;
    const double after = totals(evolve(test::cpu_engines().back(), problem, 6000), eps2).energy;
    EXPECT_NEAR(after / totals(problem.bodies, eps2).energy, 1, 6e-4);
}

TEST(Leapfrog, ConvergesAtSecondOrder) {
    const auto end_with = [](int steps) {
        Problem problem = in_galaxy(sphere(5, {12, -7, 3}));
        // The LMC's path and the bar's clock are first-order by definition.
        problem.field.lmc.reset();
        problem.context.lmc = false;
        problem.field.potential->disk2 = {};
        problem.context.softening = {{0.01}};
        problem.context.timestep = 0.02 / steps;
        return evolve(test::scalar_engine(), problem, steps)[0].position;
    };
    const Vec3 coarse = end_with(50);
    const Vec3 medium = end_with(100);
    const Vec3 fine = end_with(200);
    EXPECT_NEAR(length(coarse - medium) / length(medium - fine), 4, 0.02);
}

TEST(Leapfrog, AsksAFunctionOnceForEachPositionInBodyOrder) {
    Problem problem = sphere(3);
    std::vector<Vec3> asked;
    problem.field.function = [&](Vec3 x) {
        asked.push_back(x);
        return Vec3{0, 0, 2};
    };
    for (Body& body : problem.bodies) body.mass = 0;
    std::vector<Body> bodies = problem.bodies;
    Stepper stepper(test::cpu_engines().back());
    const Stepper::Member member = problem.add_to(stepper);
    for (int step = 0; step < 2; ++step) {
        stepper.advance(1);
        stepper.read(member, bodies);
    }
    ASSERT_EQ(asked.size(), 9U);
    for (std::size_t i = 0; i < 3; ++i) {
        EXPECT_EQ(asked[i], problem.bodies[i].position);
        EXPECT_EQ(asked[6 + i], bodies[i].position);
        EXPECT_NEAR(bodies[i].velocity.z - problem.bodies[i].velocity.z, 4 * problem.context.timestep, 1e-13);
    }
}

}  // namespace
}  // namespace starstream::nbody::testing
