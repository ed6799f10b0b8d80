// Windows of several steps.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/stepping/fixtures.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody::testing {
namespace {

const cl_util::Engine& fast_engine() { return test::cpu_engines().back(); }

/// With a step so short that its windows are long, and a softening so small that they have neighbours.
Problem windowed(Problem problem, double timestep = 1e-4) {
    problem.context.timestep = timestep;
    std::vector<double>& eps2 = problem.context.softening.eps2;
    const double factor = 1e-6 / std::ranges::min(eps2);
    for (double& entry : eps2) entry *= factor;
    return problem;
}

Window window_after(const Problem& problem, std::int64_t steps) {
    Stepper stepper(fast_engine());
    const Stepper::Member member = problem.add_to(stepper);
    stepper.advance(steps);
    std::vector<Body> bodies = problem.bodies;
    Window window;
    stepper.read(member, bodies, &window);
    return window;
}

TEST(Windows, AreAsLongAsTheStepAndThetaAllow) {
    Problem problem = sphere(3000);
    const auto steps_with = [&](double timestep, double theta) {
        problem.context.timestep = timestep;
        problem.context.theta = theta;
        return window_after(problem, 1).rule.steps;
    };
    EXPECT_EQ(steps_with(1e-6, 1), longest_window);
    EXPECT_GT(steps_with(2e-4, 1), steps_with(2e-4, 0.6));
    EXPECT_EQ(steps_with(2e-3, 1), 1);

    for (Body& body : problem.bodies) body.velocity = {};
    EXPECT_EQ(steps_with(2e-3, 1), 1) << "a cold sphere is about to collapse";
    for (Body& body : problem.bodies) {
        body.mass = 1e-12;
        body.velocity = 300 * cross({0, 0, 1}, body.position);
    }
    EXPECT_EQ(steps_with(1e-3, 1), 1) << "light bodies shear past each other";
}

TEST(Windows, ResolveTheSofteningIfTheStepDoes) {
    Problem problem = sphere(3000);
    problem.context.timestep = 1e-4;
    const auto rule_with = [&](double softening) {
        problem.context.softening = {{softening * softening}};
        return window_after(problem, 1).rule;
    };
    const WindowRule hard = rule_with(0.001);
    ASSERT_GT(hard.steps, 3);
    const double step_length = hard.travel / hard.steps;
    EXPECT_GT(step_length, 0.001 / 2);
    EXPECT_EQ(rule_with(3 * step_length), (WindowRule{1, 0}));
    EXPECT_EQ(rule_with(7 * step_length), (WindowRule{3, 0}));
    EXPECT_EQ(rule_with(0.05), (WindowRule{hard.steps, 0}));
}

TEST(Windows, ErrLittleBesideTheDirectSumAtEveryStepThatIsSeen) {
    for (Problem problem : {windowed(sphere(2000, {12, -7, 3})), windowed(with_types(sphere(2000), 3))}) {
        ASSERT_GT(window_after(problem, 1).rule.steps, 3);
        ASSERT_GT(window_after(problem, 1).rule.travel, 0);
        for (const std::int64_t steps : {2, 17, 40}) {
            problem.context.criterion = Criterion::tree_code;
            const std::vector<Body> got = evolve(fast_engine(), problem, steps);
            problem.context.criterion = Criterion::exact;
            const std::vector<Body> exact = evolve(fast_engine(), problem, steps);
            std::vector<double> kicks;
            std::vector<double> drifts;
            for (std::size_t i = 0; i < got.size(); ++i) {
                const Body& start = problem.bodies[i];
                const Vec3 coasted = start.position + start.velocity * (1e-4 * static_cast<double>(steps));
                kicks.push_back(length(got[i].velocity - exact[i].velocity) /
                                length(exact[i].velocity - start.velocity));
                drifts.push_back(length(got[i].position - exact[i].position) /
                                 length(exact[i].position - coasted));
            }
            std::ranges::sort(kicks);
            std::ranges::sort(drifts);
            EXPECT_LT(kicks[1000], 4e-3) << steps;
            EXPECT_LT(kicks[1980], 4e-2) << steps;
            EXPECT_LT(drifts[1000], 1e-2) << steps;
        }
    }
}

TEST(Windows, GiveTheSameBitsEverywhere) {
    Problem crowded = windowed(sphere(700));
    for (std::size_t i = 0; i < 600; ++i) crowded.bodies[i].mass *= 1e-4;
    Problem soft = sphere(800);
    soft.context.timestep = 1e-4;
    Problem loose = windowed(with_types(sphere(900, {40, 1, 1}), 2));
    loose.context.softening = {{1e-12}};
    for (const Problem& problem : {in_galaxy(windowed(sphere(1100, {12, -7, 3}))),
                                   windowed(with_types(sphere(900), 5)), crowded, loose, soft}) {
        ASSERT_GT(window_after(problem, 1).rule.steps, 1);
        const std::vector<Body> expected = evolve(test::scalar_engine(), problem, 14);
        for (const cl_util::Engine& engine : test::nbody_engines())
            EXPECT_EQ(first_difference(evolve(engine, problem, 14), expected), std::nullopt)
                << engine.description;
    }
}

TEST(Windows, ResumeFromAnyStepOnAnyEngine) {
    const Problem problem = windowed(in_galaxy(sphere(300, {12, -7, 3})), 2e-4);
    constexpr std::int64_t last = 100;
    const std::vector<Body> expected = evolve(fast_engine(), problem, last);
    ASSERT_GT(window_after(problem, last).first_step, 8 * window_after(problem, 1).rule.steps)
        << "no second choice";

    const std::vector<cl_util::Engine> engines = {fast_engine(), test::device_engines().back()};
    std::vector<Body> bodies = problem.bodies;
    Window window;
    int inside = 0;
    for (std::int64_t step = 0, stride = 1; step < last;
         step += stride, stride = std::min(stride + 1, last - step)) {
        Stepper stepper(engines[stride % 2]);
        stepper.add(
            {problem.context, problem.external(), problem.context.time_evolve, bodies, step, &window});
        stepper.advance(stride);
        stepper.read(0, bodies, &window);
        inside += static_cast<int>(!window.start.empty());
    }
    EXPECT_GT(inside, 3);
    EXPECT_EQ(first_difference(bodies, expected), std::nullopt);
}

TEST(Windows, AViewIsWhatAReadWouldGive) {
    Problem problem = in_galaxy(windowed(sphere(300, {12, -7, 3})));
    for (std::size_t i = 0; i < 300; i += 3) problem.bodies[i].type = dark_type;
    for (const cl_util::Engine& engine : {fast_engine(), test::device_engines().back()}) {
        Stepper stepper(engine);
        const Stepper::Member member = problem.add_to(stepper);
        std::int64_t viewed = 2;
        for (std::int64_t step = 0; step < 15;) {
            Stepper::Stride stride = {member, 15 - step, 3};
            stepper.advance({&stride, 1}, 1);
            step += stride.steps;
            for (std::size_t view = 0; view < stepper.views(member); ++view) {
                const std::vector<Body> expected = evolve(fast_engine(), problem, ++viewed);
                std::vector<SsPhase> stars(200);
                stepper.read_stars(member, view, stars);
                EXPECT_EQ(stars[2].velocity, expected[4].velocity) << viewed;
                std::vector<PhasePoint> all;
                stepper.read_view(member, view, all);
                EXPECT_EQ(all[3].position, expected[3].position) << viewed;
            }
        }
        EXPECT_EQ(viewed, 15);
    }
}

/// A run's bodies after each of its steps, from the first on.
std::vector<std::vector<Body>> history_of(const Problem& problem, std::int64_t steps) {
    Stepper stepper(fast_engine());
    const Stepper::Member member = problem.add_to(stepper);
    std::vector<std::vector<Body>> history(steps + 1, problem.bodies);
    for (std::int64_t step = 1; step <= steps; ++step) {
        stepper.advance(1);
        stepper.read(member, history[step]);
    }
    return history;
}

std::vector<Body> viewed_bodies(Stepper& stepper, Stepper::Member member, std::size_t view,
                                std::vector<Body> bodies) {
    std::vector<PhasePoint> points;
    stepper.read_view(member, view, points);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        bodies[i].position = points[i].position;
        bodies[i].velocity = points[i].velocity;
    }
    return bodies;
}

// The runs are long enough for views to fall on the steps at which a window is chosen anew.
TEST(Windows, APoolShowsTheSameBodiesForAnyStridesViewsAndReads) {
    constexpr std::int64_t last = 110;
    std::vector<Problem> problems;
    std::vector<std::vector<std::vector<Body>>> histories;
    for (const double timestep : {2e-4, 4e-4, 3e-3}) {
        problems.push_back(windowed(in_galaxy(sphere(200, {12, -7, 3})), timestep));
        histories.push_back(history_of(problems.back(), last));
    }
    for (const std::uint32_t seed : {1, 2, 3, 4}) {
        std::mt19937 random(seed);
        Stepper stepper(test::device_engines().back(), problems.size());
        std::vector<Stepper::Stride> strides;
        for (const Problem& problem : problems)
            strides.push_back({problem.add_to(stepper), 0, static_cast<std::int64_t>(random() % 40)});
        std::vector<std::int64_t> steps(problems.size());
        while (std::ranges::min(steps) < last) {
            for (Stepper::Stride& stride : strides)
                stride.steps =
                    std::min(static_cast<std::int64_t>(random() % 30), last - steps[stride.member]);
            stepper.advance(strides, random() % 4 == 0 ? 0 : 1);
            for (const auto& [member, taken, watched_from] : strides) {
                const std::int64_t first_seen = std::max(steps[member] + 1, watched_from);
                steps[member] += taken;
                ASSERT_EQ(stepper.views(member), std::max<std::int64_t>(steps[member] + 1 - first_seen, 0));
                for (std::size_t view = 0; view < stepper.views(member); ++view) {
                    const std::vector<Body>& expected = histories[member][first_seen + view];
                    ASSERT_EQ(first_difference(viewed_bodies(stepper, member, view, expected), expected),
                              std::nullopt)
                        << "seed " << seed << ", member " << member << ", step " << first_seen + view;
                }
            }
            const std::size_t member = random() % (2 * problems.size());
            if (member >= problems.size()) continue;
            std::vector<Body> bodies = problems[member].bodies;
            stepper.read(member, bodies);
            ASSERT_EQ(first_difference(bodies, histories[member][steps[member]]), std::nullopt);
        }
    }
}

TEST(Windows, MembersOfOnePoolKeepTheirOwnBits) {
    std::vector<Problem> problems;
    for (const auto& [count, timestep] :
         {std::pair{700, 1e-4}, {500, 3e-4}, {690, 3e-3}, {40, 1e-4}, {50, 2e-4}}) {
        problems.push_back(windowed(in_galaxy(sphere(count, {12, -7, 3})), timestep));
    }
    problems.front().context.softening = {{1e-3}};
    Stepper stepper(test::device_engines().back(), problems.size());
    for (const Problem& problem : problems) {
        problem.add_to(stepper);
        stepper.advance(5);
    }
    for (std::size_t i = 0; i < problems.size(); ++i) {
        std::vector<Body> bodies = problems[i].bodies;
        stepper.read(i, bodies);
        const auto steps = static_cast<std::int64_t>(5 * (problems.size() - i));
        EXPECT_EQ(first_difference(bodies, evolve(fast_engine(), problems[i], steps)), std::nullopt) << i;
    }
}

}  // namespace
}  // namespace starstream::nbody::testing
