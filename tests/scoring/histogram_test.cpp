#include <gmock/gmock.h>

#include <algorithm>
#include <numbers>
#include <numeric>

#include "common/error.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/clipping.hpp"
#include "nbody/scoring/sky.hpp"
#include "tests/scoring/samples.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody {
namespace {

using samples::body_at;
using samples::galactic_grid;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Histogram bin(const std::vector<Body>& bodies, const HistogramSettings& settings, const Context& context = {},
              const cl_util::Engine& engine = test::scalar_engine()) {
    return make_histogram(bodies, context, settings, *engine.threads, engine.simd);
}

ClippedStatistics clip(const std::vector<double>& values, Clipping clipping, std::int64_t passes) {
    return clip(values, clipping, passes, best_simd());
}

TEST(PolarAngle, AgreesWithTheLibraryInEveryOctant) {
    Random random(1);
    for (int i = 0; i < 100'000; ++i) {
        const double x = (random.open_open() - 0.5) * std::pow(10, 4 * random.open_open());
        const double y = (random.open_open() - 0.5) * std::pow(10, 4 * random.open_open());
        const auto exact =
            static_cast<double>(std::atan2(static_cast<long double>(y), static_cast<long double>(x)) * 180 /
                                std::numbers::pi_v<long double>);
        ASSERT_NEAR(polar_angle(y, x), exact, 1e-15 * std::abs(exact)) << y << ", " << x;
    }
}

TEST(PolarAngle, IsExactOnAxesAndDiagonals) {
    EXPECT_EQ(polar_angle(0, 3), 0);
    EXPECT_EQ(polar_angle(3, 3), 45);
    EXPECT_EQ(polar_angle(3, 0), 90);
    EXPECT_EQ(polar_angle(0, -3), 180);
    EXPECT_EQ(polar_angle(-3, -3), -135);
    EXPECT_EQ(polar_angle(0, 0), 0);
}

TEST(Sky, ProperMotionsAreTheRatesOfChangeOfTheEquatorialAngles) {
    // The textbook's spherical trigonometry, from (l, b) to (right ascension, declination).
    const Context context;
    const Sun sun = sun_of(context);
    const auto equatorial = [&](Vec3 position) {
        const SkyPosition sky = galactic_position(sun, position);
        const double l = maths::radians(122.93192 - sky.longitude);
        const double b = maths::radians(sky.latitude);
        const double pole = maths::radians(27.12825);
        return SkyPosition{
            std::atan2(std::cos(b) * std::sin(l),
                       std::cos(pole) * std::sin(b) - std::sin(pole) * std::cos(b) * std::cos(l)),
            std::asin(std::sin(pole) * std::sin(b) + std::cos(pole) * std::cos(b) * std::cos(l))};
    };
    for (const Body& body : samples::stream(50, 2)) {
        constexpr double dt = 1e-6;
        const Vec3 move = (body.velocity - context.sun_velocity) * dt;
        const SkyPosition before = equatorial(body.position - move * 0.5);
        const SkyPosition after = equatorial(body.position + move * 0.5);
        const double scale = maths::degrees(1) * 3.6e6 / (dt * 1e9);
        const SkyMotion motion = sky_motion(sun, body.position, body.velocity);
        EXPECT_NEAR(motion.proper_motion_dec, (after.latitude - before.latitude) * scale, 1e-6);
        EXPECT_NEAR(
            motion.proper_motion_ra,
            (after.longitude - before.longitude) * std::cos(equatorial(body.position).latitude) * scale,
            1e-6);
    }
}

TEST(Sky, TheGalacticCentreHasItsJ2000Position) {
    const Vec3 centre = rotate(sun_of({}).to_equatorial, {1, 0, 0});
    EXPECT_NEAR(360 + polar_angle(centre.y, centre.x), 266.4050, 1e-4);
    EXPECT_NEAR(polar_angle(centre.z, cylindrical_radius(centre)), -28.9362, 1e-4);
}

TEST(Sky, TheStreamFrameTurnsByItsEulerAngles) {
    HistogramSettings settings = galactic_grid(1, 1);
    settings.phi = 90;    // the node is on the y axis
    settings.theta = 90;  // the stream rises from there to the Galactic pole
    settings.psi = 30;
    const auto seen = [&](Vec3 position) {
        return stream_position({}, stream_frame({}, settings), position);
    };
    EXPECT_NEAR(seen({0, 5, 0}).longitude, -30, 1e-12);
    EXPECT_NEAR(seen({0, 0, 5}).longitude, 60, 1e-12);
    EXPECT_NEAR(seen({5, 5, 0}).latitude, -45, 1e-12);
}

TEST(Clipping, RejectsAnOutlierAndRestoresTheVariance) {
    std::vector<double> values(21);
    std::iota(values.begin(), values.end(), -10.0);  // a variance of 38.5
    values.push_back(1000);
    const ClippedStatistics clipped = clip(values, {2.5, 1.2}, 6);
    const double sigma = std::sqrt(1.2 * 38.5);
    EXPECT_EQ(clipped.mean, (Measurement{0, clipped.dispersion.value / std::sqrt(21)}));
    EXPECT_DOUBLE_EQ(clipped.dispersion.value, sigma);
    EXPECT_DOUBLE_EQ(clipped.dispersion.error, sigma * std::sqrt(22.0 / (21 * 20)));
    EXPECT_DOUBLE_EQ(clip(values, {2.5, 1.2}, 0).mean.value, 1000.0 / 22);
    EXPECT_EQ(clip(values, {2.5, 1.2}, 1'000'000'000'000).dispersion, clipped.dispersion);
}

TEST(Clipping, TenValuesOrFewerGiveNoValue) {
    std::vector<double> values = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    EXPECT_EQ(clip(values, {}, 6).mean, (Measurement{0, -1}));
    EXPECT_EQ(clip(values, {}, 6).dispersion, (Measurement{0, 0}));

    // When a pass leaves too few, the dispersion is that of the pass before.
    values.push_back(11);
    EXPECT_EQ(clip(values, {1, 1}, 6).mean, (Measurement{0, -1}));
    EXPECT_DOUBLE_EQ(clip(values, {1, 1}, 6).dispersion.value, std::sqrt(11));
}

TEST(Clipping, AVectorGoesIfOneComponentIsAnOutlier) {
    std::vector<Vec3> vectors;
    for (int i = -10; i <= 10; ++i) vectors.push_back({1.0 * i, 5.0 - i, 2.0 * i});
    vectors.push_back({3, 5, 1000});
    const Spread clipped = clip_vectors(vectors, {2.5, 1.1}, 6).value();
    EXPECT_EQ(clipped.mean, (Vec3{0, 5, 0}));
    EXPECT_DOUBLE_EQ(clipped.deviation.x, 1.1 * std::sqrt(38.5));
    EXPECT_FALSE(clip_vectors({}, {}, 6));
    EXPECT_FALSE(clip_vectors({{1, 1, 1}, {2, 2, 2}}, {0.5, 1}, 6));
    EXPECT_EQ(clip_vectors({{1, 1, 1}, {2, 2, 2}}, {0.5, 9}, 0).value().deviation.y, std::sqrt(0.5));
}

TEST(Binning, CountsLightBodiesOnTheGrid) {
    std::vector<Body> bodies = {body_at(-40, -5), body_at(-40, 5), body_at(-1, 5),   body_at(20, -24),
                                body_at(51, 0),   body_at(0, 26),  body_at(0, 0, 0), body_at(20, 5)};
    bodies[6].mass = 0.25;  // at the Sun, where it has no direction
    bodies[7].type = dark_type;
    const Histogram histogram = bin(bodies, galactic_grid(2, 2));
    EXPECT_EQ(histogram.count, 4);
    EXPECT_EQ(histogram.simulated, 7);
    EXPECT_DOUBLE_EQ(histogram.particle_mass, (6 * 0.5 + 0.25) / 7);
    EXPECT_EQ(histogram.columns, 9);
    const std::vector<double> expected = {1, 2, 1, 0};
    for (std::size_t k = 0; k < 4; ++k) EXPECT_EQ(histogram.objects(k), expected[k]);
    EXPECT_EQ(histogram.bins[1].lambda, -25);
    EXPECT_EQ(histogram.bins[1].beta, 12.5);
    EXPECT_DOUBLE_EQ(histogram.count_error(1), std::sqrt(2 * (5.0 / 7)));
    EXPECT_DOUBLE_EQ(histogram.count_error(3), std::sqrt(6.0 / 7));  // empty, so that of one star
}

TEST(Binning, StarsOfOneMassHaveExactlyThatMass) {
    std::vector<Body> bodies(1000, body_at(0, 0));
    for (Body& body : bodies) body.mass = 0.1;
    EXPECT_EQ(bin(bodies, galactic_grid(1, 1)).particle_mass, 0.1);
}

TEST(Binning, LambdaWrapsOntoTheGrid) {
    const std::vector<Body> bodies = {body_at(10, 0), body_at(-10, 0), body_at(-100, 0), body_at(-101, 0)};
    const auto counts = [&](double start, double end) {
        HistogramSettings settings = galactic_grid(4, 1);
        settings.lambda_start = start;
        settings.lambda_end = end;
        const Histogram histogram = bin(bodies, settings);
        return std::vector{histogram.objects(0), histogram.objects(1), histogram.objects(2),
                           histogram.objects(3)};
    };
    EXPECT_THAT(counts(0, 360), ElementsAre(1, 0, 2, 1));
    EXPECT_THAT(counts(-360, 0), ElementsAre(1, 0, 2, 1));
    EXPECT_THAT(counts(360, 0), ElementsAre(1, 2, 0, 1));
    EXPECT_THAT(counts(-360, 360), ElementsAre(0, 3, 1, 0));  // each star once
}

TEST(Binning, DescendingAxesGiveTheMirrorImage) {
    const std::vector<Body> bodies = samples::stream(3000, 4);
    HistogramSettings settings = galactic_grid(5, 2);
    const Histogram ascending = bin(bodies, settings, samples::every_term());
    std::swap(settings.lambda_start, settings.lambda_end);
    std::swap(settings.beta_start, settings.beta_end);
    Histogram descending = bin(bodies, settings, samples::every_term());
    std::ranges::reverse(descending.bins);
    EXPECT_EQ(descending, ascending);
    EXPECT_TRUE(ascending.momentum);
}

TEST(Binning, AnAxisOfNoWidthMakesNoCut) {
    HistogramSettings settings = galactic_grid(2, 1);
    settings.beta_start = settings.beta_end = -180;
    std::vector<Body> bodies = {body_at(-9, -80), body_at(9, 70), body_at(99, 0), body_at(0, 0, 0)};
    EXPECT_EQ(bin(bodies, settings).count, 2);
    EXPECT_EQ(bin(bodies, settings).bins[1].beta, -180);
    settings.lambda_start = settings.lambda_end = 7;
    settings.lambda_bins = 1;
    EXPECT_EQ(bin(bodies, settings).count, 3);  // the star at the Sun has no direction
}

TEST(Binning, ARightHandedFrameReversesBeta) {
    Context context = samples::every_term();
    const std::vector<Body> bodies = samples::stream(2000, 5);
    const Histogram left = bin(bodies, galactic_grid(1, 2), context);
    context.left_handed = false;
    const Histogram right = bin(bodies, galactic_grid(1, 2), context);
    EXPECT_NE(left.bins[0].fraction, left.bins[1].fraction);
    EXPECT_EQ(right.bins[0].fraction, left.bins[1].fraction);
    EXPECT_GT(left.bins[1][Statistic::beta_mean].value, 1);
    EXPECT_EQ(right.bins[0][Statistic::beta_mean].value, -left.bins[1][Statistic::beta_mean].value);
}

TEST(Binning, AnEmptyGridHoldsZeros) {
    const Histogram histogram = bin({body_at(170, 0)}, galactic_grid(3, 1));
    EXPECT_EQ(histogram.count, 0);
    for (const Bin& each : histogram.bins) EXPECT_EQ(each.fraction, (Measurement{0, 0}));
}

TEST(Binning, TheMomentumIsThatOfTheBodiesInTheRanges) {
    std::vector<Body> bodies = {body_at(-20, 0), body_at(20, 0), body_at(20, 30)};
    for (Body& body : bodies) body.velocity = {0, 0, 7};
    HistogramSettings settings = galactic_grid(2, 1);
    settings.emd_ranges = {10, 30};
    Context context = samples::every_term();
    context.clipping_passes = 0;
    const auto of_body = [&](std::size_t b) { return cross(bodies[b].position, {0, 0, 7}); };
    EXPECT_EQ(bin(bodies, settings, context).momentum, of_body(1));
    EXPECT_FALSE(bin(bodies, settings).momentum);

    settings.lambda_start = 0;
    settings.lambda_end = 360;
    settings.emd_ranges = {300, 350};
    EXPECT_EQ(bin(bodies, settings, context).momentum, of_body(0));
    settings.lambda_end = 21;  // a range may lie beyond the grid
    EXPECT_EQ(bin(bodies, settings, context).momentum, of_body(0));
    settings.emd_ranges = {};  // the outer half of the last bin counts too
    EXPECT_EQ(bin(bodies, settings, context).momentum, of_body(1));
}

TEST(Binning, ThreadsAndSimdLevelsChangeNoBit) {
    const std::vector<Body> bodies = samples::stream(20'001, 3);
    const Histogram expected = bin(bodies, galactic_grid(30, 2), samples::every_term());
    EXPECT_GT(expected.bins[30][Statistic::proper_motion_ra].error, 0);
    for (const cl_util::Engine& engine : test::cpu_engines())
        EXPECT_EQ(bin(bodies, galactic_grid(30, 2), samples::every_term(), engine), expected)
            << engine.description;
}

TEST(Binning, RefusesSettingsThatAreNoGrid) {
    const auto refused = [](const HistogramSettings& settings, const char* key) {
        EXPECT_THAT([&] { static_cast<void>(empty_histogram({}, settings)); },
                    ThrowsMessage<InputError>(HasSubstr(key)));
    };
    refused(galactic_grid(0, 1), "lambdaBins");
    refused(galactic_grid(1, -2), "betaBins");
    refused(galactic_grid(100'000, 100'000), "limit");
    HistogramSettings settings;
    settings.emd_ranges = {3, 1};
    refused(settings, "EMDRange");
    settings.lambda_end = settings.lambda_start;
    refused(settings, "lambdaEnd");
}

}  // namespace
}  // namespace starstream::nbody
