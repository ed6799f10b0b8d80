#include <gtest/gtest.h>

#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/survey.hpp"
#include "nbody/scoring/track_fit.hpp"
#include "tests/scoring/samples.hpp"

namespace starstream::nbody {
namespace {

TEST(TrackFit, AParabolaMovesTheMeanByItsOwnAndLeavesTheDispersion) {
    Random random(3);
    const auto signed_value = [&] { return 2 * random.open_open() - 1; };
    for (int trial = 0; trial < 200; ++trial) {
        const Vec3 added = {50 * signed_value(), 50 * signed_value(), 50 * signed_value()};
        std::vector<TrackPoint> flat;
        std::vector<TrackPoint> curved;
        for (int i = 0; i < 30; ++i) {
            const double x = signed_value() / 2;
            flat.push_back({x, signed_value(), 0.1 * random.open_open(), random.open_open()});
            curved.emplace_back(flat.back()).value += added.x + added.y * x + added.z * x * x;
        }
        const TrackFit before(flat, 2);
        const TrackFit after(curved, 2);
        ASSERT_NEAR(after.dispersion().value, before.dispersion().value, 1e-9);
        ASSERT_NEAR(after.mean(30).value - before.mean(30).value, added.x + added.z / 12, 1e-9);
    }
}

TEST(TrackFit, AtDegreeZeroItGivesTheSampleMeanAndDeviation) {
    const TrackFit fit({{-0.3, 1, 0, 1}, {0.1, 2, 0, 1}, {0.4, 6, 0, 1}}, 0);
    EXPECT_DOUBLE_EQ(fit.mean(3).value, 3);
    EXPECT_DOUBLE_EQ(fit.mean(3).error, std::sqrt(7.0 / 3));
    EXPECT_DOUBLE_EQ(fit.dispersion().value, std::sqrt(7.0));
}

TEST(Survey, AModelMeasuredLikeAHistogramRepeatsItOnAnyThreadsAndVectors) {
    const std::vector<Body> bodies = samples::stream(3000, 4);
    Observation observation;
    observation.sun_height = 0.02;
    observation.galactic_centre = {266.4, -28.9, 1};
    observation.left_handed = false;
    HistogramSettings settings = samples::galactic_grid(8, 2);
    settings.track_degree = 2;
    ThreadPool one(1);
    const Histogram data = make_histogram(bodies, observation, settings, one, Simd::scalar);
    ASSERT_TRUE(data.bins[8][Statistic::velocity_dispersion].has_value());

    Observation model;
    HistogramSettings grid;
    measure_like(data, model, grid);
    ThreadPool three(3);
    EXPECT_EQ(make_histogram(bodies, model, grid, three, best_simd()), data);
}

}  // namespace
}  // namespace starstream::nbody
