#include <gmock/gmock.h>

#include "cl_util/open_engine.hpp"
#include "common/error.hpp"
#include "separation/job.hpp"
#include "separation/self_test.hpp"
#include "tests/separation/samples.hpp"

namespace starstream::separation {
namespace {

using cl_util::Engine;

/// Its lines fill more than one block, and its cut's shells more than one tile.
Survey small_survey() {
    return {
        82,
        10,
        {{{16, 22.5, 9}, {350, 400, 23}, {-1.25, 1.25, 13}}, {{16, 22.5, 110}, {370, 372, 3}, {-1, 0, 2}}}};
}

Stripe small_stripe(Options options, const Engine& engine) {
    return {small_survey(), scattered_stars(small_survey(), 301), options, engine};
}

std::vector<Model> varied_models() {
    Random random(7);
    Model crowded = random_model(random, small_survey().areas[0], 7);
    crowded.background = {0.9, 1.3, 12, 0.7, 2.2, 1e-9, -2e-8, 3e-7};
    Model missing = one_stream_model();
    missing.streams.push_back({-1, 200, 22, 0.86, 0.62, 0.1});
    return {one_stream_model(), crowded, missing};
}

std::vector<std::vector<std::uint64_t>> all_bits(Options options, const Engine& engine) {
    Stripe stripe = small_stripe(options, engine);
    std::vector<std::vector<std::uint64_t>> bits;
    for (const Model& model : varied_models()) {
        bits.push_back(bits_of(stripe.evaluate(model)));
        bits.push_back(bits_of(stripe.memberships(model)));
    }
    return bits;
}

TEST(SameBits, OnEveryEngine) {
    for (const Integral method : {Integral::fast, Integral::direct}) {
        for (const Options options : {Options{true, false, method}, Options{false, true, method}}) {
            const auto expected = all_bits(options, test::scalar_engine());
            for (const Engine& engine : test::all_engines()) {
                EXPECT_TRUE(all_bits(options, engine) == expected) << engine.description;
            }
        }
    }
}

TEST(SameBits, WithEveryLengthOfTheStarsRules) {
    Random random(9);
    Model model = random_model(random, coarse_survey().areas[0], 12);
    for (std::size_t k = 0; k < model.streams.size(); ++k) {
        model.streams[k].r = uniform(random, 5, 40);
        model.streams[k].sigma = 0.2 * static_cast<double>(1 + k * k);
    }
    for (const bool modfit : {false, true}) {
        model.background.inner_power = modfit ? 1 : 1.5;
        const auto bits = [&](const Engine& engine) {
            Stripe stripe(coarse_survey(), scattered_stars(coarse_survey(), 1000), {.modfit = modfit},
                          engine);
            return std::pair(bits_of(stripe.evaluate(model)), bits_of(stripe.memberships(model)));
        };
        const auto expected = bits(test::scalar_engine());
        for (const Engine& engine : test::all_engines())
            EXPECT_TRUE(bits(engine) == expected) << engine.description;
    }
}

TEST(SameBits, WhateverTheLaunchesLength) {
    const Options options = {.modfit = true, .integral = Integral::direct};
    const auto expected = all_bits(options, quick_engine());
    for (Engine engine : test::device_engines()) {
        for (const double seconds : {0.0, 1e-9}) {
            engine.launch_seconds = seconds;
            EXPECT_TRUE(all_bits(options, engine) == expected) << engine.description << ", " << seconds;
        }
    }
}

std::int64_t launches(const Engine& engine, const std::string& kernel) {
    for (const cl_util::KernelTime& entry : engine.gpu->take_profile()) {
        if (entry.name == kernel) return entry.launches;
    }
    return 0;
}

TEST(Launches, FollowTheTimeLimitAndTheChangedDensities) {
    Engine engine =
        cl_util::open_engine({.backend = cl_util::Backend::opencl, .profiling = true, .launch_seconds = 0});
    Stripe stripe = small_stripe({}, engine);
    Model model = one_stream_model();
    (void)stripe.evaluate(model);
    EXPECT_EQ(launches(engine, "fill_row"), 4);
    model.background.f = 0.9;
    model.streams[0].epsilon = 2;
    (void)stripe.evaluate(model);
    EXPECT_EQ(launches(engine, "fill_row"), 0);
    model.streams[0].r = 30;
    (void)stripe.evaluate(model);
    EXPECT_EQ(launches(engine, "fill_row"), 1);

    // Each of three densities has two tiles in each of two areas.
    engine.launch_seconds = 1e-9;
    (void)small_stripe({.integral = Integral::direct}, engine).evaluate(model);
    EXPECT_EQ(launches(engine, "sum_tiles"), 12);
}

TEST(SameBits, InABundleAndAlone) {
    const Survey survey = {82, 30, {{{16, 22.5, 100}, {350, 400, 200}, {-1.25, 1.25, 40}}}};
    const std::vector<Star> stars = scattered_stars(survey, 100);
    Stripe kept(survey, stars, {.modfit = true}, quick_engine());
    Random random(11);
    Model model = random_model(random, survey.areas[0], 3);
    for (std::size_t step = 0; step < 16; ++step) {
        if (step % 4 == 0) model.background.f = uniform(random, 0.8, 1);
        if (step % 4 == 1) model.background.q = uniform(random, 0.25, 1.75);
        if (step % 4 == 2) model.streams[0] = random_stream(random, survey.areas[0]);
        if (step % 4 == 3) model = random_model(random, survey.areas[0], 1 + static_cast<int>(step % 3));
        EXPECT_EQ(bits_of(kept.evaluate(model)),
                  bits_of(Stripe(survey, stars, {.modfit = true}, quick_engine()).evaluate(model)));
    }
}

std::string saved(BundleJob& job) {
    checkpoint::Writer writer;
    job.save(writer);
    return writer.bytes();
}

TEST(Job, ResumesAfterEveryStepOnAnyEngine) {
    for (const Integral method : {Integral::fast, Integral::direct}) {
        const auto new_job = [&] {
            return BundleJob(small_stripe({.integral = method}, quick_engine()), varied_models());
        };
        BundleJob unbroken = new_job();
        std::string state = saved(unbroken);
        while (!unbroken.finished()) unbroken.advance(1);

        double progress = 0;
        std::size_t steps = 0;
        for (; progress < 1; ++steps) {
            BundleJob job = new_job();
            checkpoint::Reader reader(state);
            job.restore(reader);
            ASSERT_EQ(job.progress(), progress);
            job.use_engine(steps % 2 == 0 ? test::device_engines().back() : quick_engine());
            job.advance(0);
            ASSERT_GE(job.progress(), progress);
            progress = job.progress();
            state = saved(job);
        }
        EXPECT_GE(steps, method == Integral::fast ? 3 : 30);
        EXPECT_TRUE(state == saved(unbroken));
    }
}

TEST(Job, RefusesAStateThatDoesNotFit) {
    BundleJob job(small_stripe({.integral = Integral::direct}, quick_engine()), varied_models());
    for (int step = 0; step < 16; ++step) job.advance(0);
    const std::string state = saved(job);
    BundleJob fresh(small_stripe({.integral = Integral::direct}, quick_engine()), varied_models());
    const std::string start = saved(fresh);
    for (std::size_t size = 0; size < state.size(); ++size) {
        checkpoint::Reader reader(std::string_view(state).substr(0, size));
        ASSERT_THROW(fresh.restore(reader), checkpoint::CheckpointError);
    }
    EXPECT_TRUE(saved(fresh) == start);
}

TEST(Job, IdentityFollowsTheInputsAlone) {
    const auto identity = [](Options options, const Engine& engine, const Model& model) {
        return BundleJob(small_stripe(options, engine), {model}).identity();
    };
    const std::uint64_t usual = identity({}, quick_engine(), {});
    EXPECT_EQ(identity({}, test::scalar_engine(), {}), usual);
    EXPECT_NE(identity({.modfit = true}, quick_engine(), {}), usual);
    EXPECT_NE(identity({.integral = Integral::direct}, quick_engine(), {}), usual);
    EXPECT_NE(identity({}, quick_engine(), {{.q = 0.9}, {}}), usual);
    EXPECT_NE(BundleJob({small_survey(), {{1, 2, 3}}, {}, quick_engine()}, {Model{}}).identity(), usual);
}

TEST(SelfTest, PassesOnEveryDevice) {
    for (const Engine& engine : test::device_engines())
        EXPECT_NO_THROW(self_test(engine)) << engine.description;
}

}  // namespace
}  // namespace starstream::separation
