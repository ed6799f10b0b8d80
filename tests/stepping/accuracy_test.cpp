#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/random.hpp"
#include "nbody/gravity/formulas/pair.h"
#include "tests/stepping/classic_tree.hpp"
#include "tests/stepping/fixtures.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody::testing {
namespace {

struct Errors {
    double median;
    double tail;  ///< the 99th percentile
    double worst;
};

Errors compare(const std::vector<Vec3>& got, std::size_t stride, const std::vector<Vec3>& exact) {
    std::vector<double> errors;
    for (std::size_t i = 0; i < exact.size(); ++i) {
        errors.push_back(length(got[i * stride] - exact[i]) / length(exact[i]));
    }
    std::ranges::sort(errors);
    return {errors[errors.size() / 2], errors[errors.size() * 99 / 100], errors.back()};
}

const cl_util::Engine& fast_engine() { return test::cpu_engines().back(); }

Errors tree_errors(const Problem& problem) {
    return compare(self_gravity(fast_engine(), problem), 1,
                   exact_gravity(problem.context.softening, problem.bodies, 1));
}

/// A thin exponential disk, the hardest case for a Taylor series about a group.
Problem disk(std::size_t count) {
    Problem problem = sphere(count);
    Random random(3);
    for (Body& body : problem.bodies) {
        const double radius = -3 * std::log(random.open_open() * random.open_open());
        const double angle = 2 * std::numbers::pi * random.close_open();
        body.position = {radius * std::cos(angle), radius * std::sin(angle),
                         0.3 * random.close_open() - 0.15};
    }
    return problem;
}

TEST(InverseSquareRoot, MeetsItsStatedError) {
    Random random(5);
    for (int i = 0; i < 100'000; ++i) {
        const auto x = static_cast<float>(std::exp2(200 * random.close_open() - 100));
        ASSERT_NEAR(ss_inv_sqrt(x) * std::sqrt(static_cast<double>(x)), 1, 1.1e-6) << x;
        ASSERT_NEAR(ss_fast_inv_sqrt(x) * std::sqrt(static_cast<double>(x)), 1, 2.1e-5) << x;
    }
}

TEST(Accuracy, IsAtLeastTheClassicTreesAndRisesAsThetaFalls) {
    constexpr std::size_t stride = 8;
    for (Problem problem : {sphere(4000, {3, 20, -9}), disk(4000)}) {
        const std::vector<Vec3> exact = exact_gravity(problem.context.softening, problem.bodies, stride);
        double last_median = 1;
        for (const auto& [criterion, theta] : {std::pair{Criterion::tree_code, 1.0},
                                               {Criterion::sw93, 0.8},
                                               {Criterion::bh86, 0.5},
                                               {Criterion::tree_code, 0.35}}) {
            SCOPED_TRACE(theta);
            problem.context.criterion = criterion;
            problem.context.theta = theta;
            const Errors ours = compare(self_gravity(fast_engine(), problem), stride, exact);
            const Errors classic =
                compare(classic_gravity(problem.context, problem.bodies, stride), 1, exact);
            EXPECT_LT(ours.median, classic.median);
            EXPECT_LT(ours.tail, classic.tail);
            EXPECT_LT(ours.median, last_median);
            last_median = ours.median;
        }
    }
}

TEST(Accuracy, ThetaZeroAndExactAreTheDirectSum) {
    Problem problem = sphere(300);
    problem.context.theta = 0;
    EXPECT_LT(tree_errors(problem).worst, 1e-14);
    problem.context.theta = 1;
    problem.context.criterion = Criterion::exact;
    EXPECT_LT(tree_errors(problem).worst, 1e-14);
}

TEST(Accuracy, EachPairHasItsOwnSoftening) {
    Problem by_sign = sphere(600, {3, 20, -9});
    by_sign.context.softening = {{1e-5, 1e-3, 0.1}};
    for (std::size_t i = 0; i < by_sign.bodies.size(); ++i) by_sign.bodies[i].type = i % 3 == 0 ? -7 : 2;
    for (Problem problem :
         {by_sign, with_types(by_sign, 2), with_types(by_sign, 7), with_types(by_sign, 64)}) {
        const Errors errors = tree_errors(problem);
        EXPECT_LT(errors.median, 4e-3);
        EXPECT_LT(errors.tail, 4e-2);
        problem.context.theta = 0;
        EXPECT_LT(tree_errors(problem).worst, 1e-13);
    }
}

TEST(Accuracy, HoldsForClumpsOfCoincidentBodies) {
    for (const auto& [clump, eps2, spread] : {std::tuple{2, 3e-6, 0.0},
                                              {40, 3e-6, 0.0},
                                              {100, 1e-12, 0.0},
                                              {500, 3e-6, 0.0},
                                              {500, 1e-10, 0.0},
                                              {500, 3e-6, 1e-9}}) {
        SCOPED_TRACE(clump);
        Problem problem = sphere(1500, {20, 10, 15});
        problem.context.softening = {{eps2}};
        for (int i = 0; i < 500; ++i)
            problem.bodies[i].position =
                problem.bodies[500 + i / clump].position + spread * problem.bodies[i].position;
        EXPECT_LT(tree_errors(problem).tail, 4e-2);
    }
}

TEST(Work, EscapersDoNotRaiseIt) {
    const auto work = [](const Problem& problem) {
        Stepper stepper(fast_engine());
        const Stepper::Member member = problem.add_to(stepper);
        stepper.advance(1);
        const Interactions done = stepper.interactions(member);
        return static_cast<double>(done.points + done.cells) / static_cast<double>(problem.bodies.size());
    };
    for (const Vec3 centre : {Vec3{20, 10, 15}, Vec3{}, Vec3{-3, 90, 0}}) {
        Problem cluster = sphere(10'000);
        cluster.context.timestep = 1e-12;
        cluster.context.softening = {{1e-8}};
        for (Body& body : cluster.bodies) body.position = centre + 0.01 * body.position;
        for (const auto& [count, distance] : {std::pair{1, 1e4}, {1, 1e12}, {100, 1e3}, {5000, 1e4}}) {
            Problem problem = cluster;
            for (Body body : sphere(count).bodies) {
                body.position = distance * body.position;
                body.mass = cluster.bodies[0].mass;
                problem.bodies.push_back(body);
            }
            EXPECT_LT(work(problem), 1.3 * work(cluster)) << count << " at " << distance;
        }
    }
}

TEST(Accuracy, HoldsAtAnyScaleAndDistance) {
    for (const auto& [size, mass, distance] :
         {std::tuple{1e-12, 1e-30, 0.0}, {1e15, 1e40, 0.0}, {1e-3, 1.0, 50.0}, {1e-6, 1.0, 1e3}}) {
        SCOPED_TRACE(size);
        Problem problem = sphere(700);
        problem.context.softening.eps2[0] *= size * size;
        for (Body& body : problem.bodies) {
            body.position = body.position * size + Vec3{distance, -distance, distance};
            body.mass *= mass;
        }
        const Errors errors = tree_errors(problem);
        EXPECT_LT(errors.median, 4e-3);
        EXPECT_LT(errors.tail, 4e-2);
    }
}

TEST(Accuracy, HoldsBesideOutliersAndForMasslessAndCoincidentBodies) {
    Problem problem = sphere(700);
    for (std::size_t i = 0; i < 100; ++i) problem.bodies[i].position = problem.bodies[100].position;
    for (std::size_t i = 200; i < 400; ++i) problem.bodies[i].mass = 0;
    problem.bodies[500].position = {1e12, 3e11, 0.5};
    problem.bodies[501].position = {-1e6, 0.1, 0.1};
    const Errors errors = tree_errors(problem);
    EXPECT_LT(errors.median, 4e-3);
    EXPECT_LT(errors.worst, 0.1);
}

}  // namespace
}  // namespace starstream::nbody::testing
