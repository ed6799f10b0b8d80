#include "separation/mock.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "common/error.hpp"
#include "tests/separation/samples.hpp"

namespace starstream::separation {
namespace {

Survey survey_with_cut() {
    return {82,
            20,
            {{{16, 22, 240}, {350, 400, 400}, {-1.25, 1.25, 40}},
             {{16, 22, 240}, {370, 380, 80}, {-1.25, 1.25, 40}}}};
}

bool holds(const Area& area, const Star& star) {
    const StripeAngles angles = StripeFrame(82).angles(direction(star), 375);
    const auto within = [](const Range& range, double value) {
        return range.min <= value && value < range.max;
    };
    return within(area.r, magnitude_at(star.r)) && within(area.mu, angles.mu) && within(area.nu, angles.nu);
}

/// Counts each component's stars in bins, against the bins' own integrals.
void expect_the_models_counts(const Model& model, Options options) {
    constexpr std::size_t count = 20'000;
    Survey survey = survey_with_cut();
    const Mock mock = draw_mock(survey, model, options, count, 1);
    const std::vector<double> integrals =
        Stripe(survey, {mock.stars[0]}, options, quick_engine()).evaluate(model).integrals;
    for (const Star& star : mock.stars)
        ASSERT_TRUE(holds(survey.areas[0], star) && !holds(survey.areas[1], star));

    survey.areas.clear();
    for (const double g : {16, 18, 20}) {
        for (const double mu : {350, 360, 380, 390}) {
            for (const double nu : {-1.25, 0.0})
                survey.areas.push_back({{g, g + 2, 80}, {mu, mu + 10, 80}, {nu, nu + 1.25, 20}});
        }
    }
    const Result bins = Stripe(survey, {mock.stars[0]}, options, quick_engine()).evaluate(model);
    std::vector<double> weights = {1};
    for (const Stream& stream : model.streams) weights.push_back(std::exp(stream.epsilon));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t bin = 0; bin < survey.areas.size(); ++bin) {
        std::vector<double> found(weights.size());
        for (std::size_t i = 0; i < count; ++i) {
            if (holds(survey.areas[bin], mock.stars[i]))
                ++found.at(static_cast<std::size_t>(mock.components[i]));
        }
        for (std::size_t k = 0; k < weights.size(); ++k) {
            const double expected = count * weights[k] / total * bins.area_integrals[bin][k] / integrals[k];
            EXPECT_NEAR(found[k], expected, 4 * std::sqrt(expected) + 1)
                << "bin " << bin << ", component " << k;
        }
    }
}

TEST(Mock, FollowsTheModel) {
    expect_the_models_counts(
        {{.f = 0.95, .q = 0.6, .c = 1e-6}, {{-0.5, 385, 22, 0.9, 0.6, 4}, {-1, 360, 14, 2, 0.4, 0.1}}},
        {.modfit = true});
    expect_the_models_counts({{.q = 0.8, .inner_power = 3.5, .outer_power = 2}, {}},
                             {.broken_power_law = true});
}

TEST(Mock, DependsOnItsSeedAlone) {
    const auto stars = [](std::uint32_t seed) {
        return draw_mock(survey_with_cut(), {}, {}, 20, seed).stars;
    };
    const std::vector<Star> first = stars(1);
    EXPECT_TRUE(stars(1) == first);
    EXPECT_FALSE(stars(2) == first);
}

TEST(Mock, RefusesWhatItCannotDraw) {
    const auto draw = [](const Model& model, std::size_t count) {
        (void)draw_mock(survey_with_cut(), model, {}, count, 1);
    };
    EXPECT_THROW(draw({{}, {{5, 200, 22, 0.86, 0.62, 0.1}}}, 10), InputError);
    EXPECT_THROW(draw({{}, {{5, 375, 20, 1.1, 5.2, 0.2}}}, 10), InputError);  // all in the cut
    EXPECT_THROW(draw({{.inner_power = -1}, {}}, 10), InputError);
    EXPECT_THROW(draw({}, 0), InputError);
}

}  // namespace
}  // namespace starstream::separation
