#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "common/error.hpp"
#include "common/maths.hpp"
#include "separation/membership.hpp"
#include "separation/model/densities.h"
#include "tests/separation/samples.hpp"

namespace starstream::separation {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result score(const Survey& survey, const Model& model, Options options = {}) {
    return Stripe(survey, scattered_stars(survey, 100), options, quick_engine()).evaluate(model);
}

TEST(Decay, IsAPowerOfTwoToRounding) {
    Random random(1);
    for (int i = 0; i < 20'000; ++i) {
        const double x = uniform(random, 0, i % 2 == 0 ? 3 : 1020.9);
        ASSERT_NEAR(sep_decay(x) / maths::exp2(-x), 1, 1e-15) << x;
    }
    EXPECT_EQ(sep_decay(0), 1);
    for (const double x : {1021.0, 1e300, SS_INFINITY}) EXPECT_EQ(sep_decay(x), 0);
}

TEST(Coordinates, MatchTheOriginalAndInvert) {
    const Star north = star_at(StripeFrame(23).direction({190, 0.5}), 1);
    EXPECT_NEAR(north.l, 138.5132910493, 1e-9);
    EXPECT_NEAR(north.b, 84.0356976609, 1e-9);
    const StripeAngles south = StripeFrame(82).angles(direction({138.8131653001, -62.9877066134, 1}), 375);
    EXPECT_NEAR(south.mu, 380, 1e-9);
    EXPECT_NEAR(south.nu, -1, 1e-9);
}

TEST(Coordinates, GiveAStarsDirectionToRounding) {
    Random random(2);
    for (int i = 0; i < 20'000; ++i) {
        Star star = {uniform(random, -720, 720), uniform(random, -90, 90), 1};
        if (i % 2 == 0) star = {std::round(2 * star.l) / 2, std::round(2 * star.b) / 2, 1};
        const auto radians = [](double degrees) { return degrees * std::numbers::pi_v<long double> / 180; };
        const Vec3 towards = direction(star);
        ASSERT_NEAR(towards.x, std::cos(radians(star.b)) * std::cos(radians(star.l)), 1e-15) << star.l;
        ASSERT_NEAR(towards.y, std::cos(radians(star.b)) * std::sin(radians(star.l)), 1e-15) << star.l;
        ASSERT_NEAR(towards.z, std::sin(radians(star.b)), 1e-15) << star.b;
    }
}

// The figures are those of the original, separation 1.46.
TEST(Integrals, MatchTheOriginal) {
    const auto expect = [](const Model& model, Options options, double background, double stream) {
        for (const Integral method : {Integral::fast, Integral::direct}) {
            options.integral = method;
            const Result result = score(coarse_survey(), model, options);
            EXPECT_NEAR(result.integrals[0], background, 1e-15 + 1e-12 * background);
            EXPECT_NEAR(result.integrals[1], stream, 1e-12 * stream);
        }
    };
    Model model = one_stream_model();
    expect(model, {}, 6.8725199691e-05, 106.44263191517159);
    expect(model, {.modfit = true}, 4.9766199577e-05, 54.73067761699637);
    expect(model, {.broken_power_law = true}, 102.83218216495902, 106.44263191517159);
    model.background = {0.99, 0.5, 12, 0.7, 1.5, 2e-9, -3e-8, 4e-7};
    expect(model, {.modfit = true}, 0.000148144840237, 54.73067761699637);
    model.background = {.q = 0.5, .r0 = 19.53};
    expect(model, {}, 3.8617270822e-05, 106.44263191517159);
}

// A star at the middle of an area of one cell has P / I = 1 / volume in every component, whatever the model.
TEST(Likelihood, OfAStarInASingleCellIsOneOverItsVolume) {
    const Survey survey = {15, 120, {{{20, 20.1, 1}, {180, 181, 1}, {-0.5, 0.5, 1}}}};
    const double near = distance_at(20);
    const double far = distance_at(20.1);
    const double volume =
        (std::pow(far, 3) - std::pow(near, 3)) / 3 * maths::radians(1) * 2 * std::sin(maths::radians(0.5));
    const Star star = star_at(StripeFrame(15).direction({180.5, 0}), (near + far) / 2);
    const Model model = {{.f = 0.9, .q = 0.7, .a = 1e-9, .c = 2e-7}, {{1, 185, 15, 1, 2, 3}}};
    for (const bool modfit : {false, true}) {
        const Result result =
            Stripe(survey, {star, star, star}, {.modfit = modfit}, quick_engine()).evaluate(model);
        EXPECT_NEAR(result.likelihood, -std::log10(volume), 1e-12);
        EXPECT_NEAR(result.component_likelihoods[0], -std::log10(volume * (1 + std::exp(1))), 1e-12);
        EXPECT_NEAR(result.component_likelihoods[1], -std::log10(volume * (1 + std::exp(-1))), 1e-12);
    }
}

TEST(Likelihood, IsMinus999WhereThereIsNone) {
    for (const Stream& stream :
         {Stream{-1, 200, 22, 0.86, 0.62, 0.1}, Stream{-1, 390, 22, 0.86, 0.62, 1e-4}}) {
        const Result result = score(coarse_survey(), {{}, {stream}});
        EXPECT_EQ(result.integrals[1], 0);
        EXPECT_EQ(result.likelihood, no_likelihood);
        EXPECT_THAT(format_tags({&result, 1}, 8), testing::Not(HasSubstr("-nan")));
    }
    Stripe too_far(coarse_survey(), {{130, -62, 90}}, {.modfit = true}, quick_engine());
    EXPECT_EQ(too_far.evaluate(one_stream_model()).likelihood, no_likelihood);
}

TEST(Likelihood, OfOneComponentHasAFloor) {
    Model model = one_stream_model();
    model.streams[0].epsilon = -60;
    EXPECT_EQ(score(coarse_survey(), model).component_likelihoods[1], -241);
}

TEST(Likelihood, IgnoresTheSignsOfQAndSigma) {
    Model model = one_stream_model();
    model.background.q *= -1;
    model.streams[0].sigma *= -1;
    EXPECT_EQ(bits_of(score(coarse_survey(), model)), bits_of(score(coarse_survey(), one_stream_model())));
}

TEST(Cuts, AreSubtractedWholeAndRevealAHiddenStream) {
    Survey survey = {82, 30, {{{16, 22.5, 20}, {350, 400, 100}, {-1.25, 1.25, 8}}}};
    survey.areas.push_back({{16, 22.5, 20}, {365, 385, 40}, {-1.25, 1.25, 8}});
    Model model = one_stream_model();
    model.streams.push_back({-1, 375, 20, 1.1, 5.2, 0.2});
    const Result result = score(survey, model);
    for (std::size_t k = 0; k < 3; ++k) {
        EXPECT_EQ(result.integrals[k], result.area_integrals[0][k] - result.area_integrals[1][k]);
    }
    EXPECT_THAT(result.hidden_streams(), ElementsAre(1));
}

TEST(Stripe, RefusesABadModelAndGoesOn) {
    Stripe stripe(coarse_survey(), scattered_stars(coarse_survey(), 100), {}, quick_engine());
    EXPECT_THROW((void)stripe.evaluate({{.q = 0}, {}}), InputError);
    EXPECT_EQ(bits_of(stripe.evaluate(one_stream_model())),
              bits_of(score(coarse_survey(), one_stream_model())));
    EXPECT_THROW(Stripe(coarse_survey(), {}, {}, quick_engine()), InputError);
    EXPECT_THROW(Stripe(coarse_survey(), {{1, 2, 0}}, {}, quick_engine()), InputError);
}

TEST(Membership, LabelsFollowTheProbabilitiesAndTheSeed) {
    Stripe stripe(coarse_survey(), scattered_stars(coarse_survey(), 3), {}, quick_engine());
    Model model = one_stream_model();
    model.streams.push_back({0, 360, 20, 1, 1, 20});
    const std::vector<double> shares = stripe.memberships(model);
    Random random(1);
    const Membership membership = draw_membership(stripe, model, stripe.evaluate(model), random);
    const std::array draws = {0.11935442511370709, 0.9124176151803305, 0.5031786702428656};
    for (std::size_t i = 0; i < draws.size(); ++i) {
        const double* const star = &shares[3 * i];
        EXPECT_NEAR(star[0] + star[1] + star[2], 1, 1e-15);
        EXPECT_EQ(membership.labels[i],
                  draws.at(i) <= star[1] ? 1 : (draws.at(i) <= star[1] + star[2] ? 2 : 0));
    }
    EXPECT_THAT(format_summary(stripe, model, stripe.evaluate(model), membership),
                HasSubstr("\t0.839218 0.248228 0.483835\n\t0.248228 0.616766 -0.746982\n"));
}

TEST(Tags, HaveTheServersForm) {
    const Result result = {-2.5, {-3, -4, -241}, {0.5, 10, 20}, {}};
    const std::string tags = format_tags(std::vector{result, result}, 14);
    EXPECT_THAT(tags, testing::StartsWith(
                          "<number_WUs> 2 </number_WUs>\n"
                          "<number_params_per_WU> 14 </number_params_per_WU>\n"
                          "<background_integral> 0.500000000000000 </background_integral>\n"
                          "<stream_integral>  10.000000000000000  20.000000000000000 </stream_integral>\n"));
    EXPECT_THAT(tags, testing::EndsWith("<search_likelihood1> -2.500000000000000 </search_likelihood1>\n"));
}

}  // namespace
}  // namespace starstream::separation
