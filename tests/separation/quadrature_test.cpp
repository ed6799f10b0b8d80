#include <gmock/gmock.h>

#include <cmath>

#include "common/maths.hpp"
#include "separation/model/densities.hpp"
#include "separation/model/parameters.hpp"
#include "separation/quadrature/integrator.hpp"
#include "tests/separation/samples.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::separation {
namespace {

TEST(GaussRule, HasTheMomentsOfItsMeasure) {
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<WeightedPoint> atoms(static_cast<std::size_t>(uniform(random, 1, 60)));
        const double sign = trial % 2 == 0 ? 1 : -1;
        const double coarseness = trial % 3 == 0 ? 3 : 1e9;  // every third has few distinct positions
        for (WeightedPoint& atom : atoms) {
            atom = {std::round(uniform(random, -1, 1) * coarseness) / coarseness,
                    sign * std::exp(uniform(random, -15, 0))};
        }
        const auto moment = [](const std::vector<WeightedPoint>& points, int power) {
            double sum = 0;
            for (const WeightedPoint& point : points) sum += point.weight * std::pow(point.position, power);
            return sum;
        };
        const std::vector<WeightedPoint> rule = JacobiMatrix(atoms, 12).rule(9);
        for (int power = 0; power < 18; ++power) {
            ASSERT_NEAR(moment(rule, power), moment(atoms, power), 1e-13 * sign * moment(atoms, 0)) << trial;
        }
        for (const WeightedPoint& point : rule) ASSERT_GE(sign * point.weight, 0);
    }
}

/// Both methods on one survey.
class Comparison {
public:
    Comparison(const Survey& survey, Options options)
        : fast_(survey, scattered_stars(survey, 1), options, quick_engine()),
          direct_(survey, scattered_stars(survey, 1),
                  {options.modfit, options.broken_power_law, Integral::direct}, quick_engine()) {}

    [[nodiscard]] Stripe& fast() { return fast_; }

    /// Returns the worst relative difference.
    double expect_agreement(const Model& model) {
        SCOPED_TRACE(to_lua(fast_.survey(), model));
        const test::LogLines log;
        const Result fast = fast_.evaluate(model);
        const Result direct = direct_.evaluate(model);
        EXPECT_THAT(log.lines(), testing::IsEmpty()) << "the fast method gave up";
        double worst = 0;
        for (std::size_t area = 0; area < fast.area_integrals.size(); ++area) {
            for (std::size_t k = 0; k < fast.integrals.size(); ++k) {
                const double expected = direct.area_integrals[area][k];
                const double error =
                    std::abs(fast.area_integrals[area][k] - expected) / std::max(std::abs(expected), 1e-280);
                EXPECT_LE(error, 1e-10) << "area " << area << ", component " << k << " is " << expected;
                worst = std::max(worst, error);
            }
        }
        return worst;
    }

private:
    Stripe fast_;
    Stripe direct_;
};

/// A narrow stream beyond the stripe's end, drawn again until only its far tail reaches in.
Stream barely_touching(Random& random, Stripe& stripe) {
    const Area& area = stripe.survey().areas.front();
    while (true) {
        Stream stream = random_stream(random, area);
        stream.mu = area.mu.max + uniform(random, 1, 40);
        stream.sigma = 0.1 * std::pow(30, random.close_open());
        const double integral = stripe.evaluate({{}, {stream}}).area_integrals[0][1];
        if (integral > 1e-280 && integral < 1e-8) return stream;
    }
}

/// A stream of the least width whose axis lies in the stripe's plane, the hardest kind.
Stream along_the_stripe(Random& random, const Survey& survey) {
    Stream stream = random_stream(random, survey.areas.front());
    const Star axis = star_at(StripeFrame(survey.wedge).direction({uniform(random, 0, 360), 0}), 1);
    return {0, stream.mu, stream.r, maths::radians(90 - axis.b), maths::radians(axis.l), 0.1};
}

/// Each draw has a background and five streams. Returns the worst relative difference.
double compare_across_the_bounds(int convolve, int r_steps, int mu_steps, int nu_steps, int draws) {
    struct Footprint {
        int wedge;
        double mu_min, mu_max;
    };
    Random random(2024);
    double worst = 0;
    bool modfit = false;
    for (const auto [wedge, mu_min, mu_max] :
         {Footprint{10, 165, 245}, {23, 133, 230}, {82, 350, 400}, {86, 310, 420}}) {
        const Area area = {{16, 22.5, r_steps}, {mu_min, mu_max, mu_steps}, {-1.25, 1.25, nu_steps}};
        const Area cut = {area.r, {mu_min + 20, mu_min + 22, 36}, {-1.25, -0.8, 20}};
        const Survey survey = {wedge, convolve, {area, cut}};
        Comparison both(survey, {.modfit = modfit = !modfit});
        for (int draw = 0; draw < draws; ++draw) {
            Model model = random_model(random, area, 3);
            model.streams[1].sigma = 0.1 * std::pow(250, random.close_open());
            model.streams[2].sigma = 0.1;
            model.streams.push_back(along_the_stripe(random, survey));
            model.streams.push_back(barely_touching(random, both.fast()));
            worst = std::max(worst, both.expect_agreement(model));
        }
    }
    return worst;
}

TEST(FastIntegral, IsTheDirectSumAcrossTheSearchBounds) { compare_across_the_bounds(30, 40, 160, 32, 8); }

// Minutes of CPU time: --gtest_also_run_disabled_tests runs it, for the figure in docs/quadrature.md.
TEST(FastIntegral, DISABLED_IsTheDirectSumOnALargeGrid) {
    std::printf("worst relative difference: %.1e\n", compare_across_the_bounds(120, 175, 400, 160, 4));
}

Survey medium_survey(int wedge, double mu_min, double mu_max, double r_max = 22.5) {
    return {wedge, 30, {{{16, r_max, 40}, {mu_min, mu_max, 150}, {-1.25, 1.25, 30}}}};
}

TEST(FastIntegral, FollowsTheDisksKinkAndTheHalosCusp) {
    Comparison(medium_survey(82, 350, 480), {}).expect_agreement({{.f = 0, .q = 1}, {}});
    // Stripe -2 passes within a degree of the Galactic centre.
    Comparison centre(medium_survey(-2, 240, 290), {});
    for (const double f : {0.0, 1.0}) centre.expect_agreement({{.f = f, .q = 0.25}, {}});
}

TEST(FastIntegral, FollowsOtherHalosAndTheBrokenPowerLaw) {
    Random random(3);
    for (const bool broken : {false, true}) {
        Comparison both(medium_survey(23, 133, 230), {.modfit = true, .broken_power_law = broken});
        for (int draw = 0; draw < 4; ++draw) {
            // Below 8.5 kpc a line of sight can cross r0 twice.
            both.expect_agreement({{1, uniform(random, 0.25, 1.75), 8 + 4.0 * draw, uniform(random, 0, 3),
                                    uniform(random, 0.1, 4)},
                                   {}});
        }
    }
}

TEST(FastIntegral, TakesNegativeWeights) {
    Comparison(medium_survey(82, 350, 400, 25), {.modfit = true}).expect_agreement(one_stream_model());
    Survey over_the_pole = medium_survey(82, 350, 400);
    over_the_pole.areas[0].nu = {40, 110, 30};
    Comparison(over_the_pole, {}).expect_agreement(one_stream_model());
}

TEST(FastIntegral, TakesAtomsThatCoincide) {
    const Survey survey = {82, 2, {{{20, 20 + 4e-13, 50}, {1e18, 1e18 + 256, 100}, {0, 1e-30, 40}}}};
    Comparison(survey, {}).expect_agreement({{}, {{0, 390, 22, 1, 1, 40}}});
}

/// Refines to the end, within a twentieth of the usual budget.
bool converges(Trees& trees, const SepDensity& density) {
    Refinement refinement(trees, density, Refinement::default_budget / 20);
    while (!refinement.finished())
        Refinement::advance(std::array{&refinement}, *quick_engine().threads, best_simd());
    return refinement.result().has_value();
}

TEST(Refinement, HasBudgetToSpareForTheHardestStreams) {
    const Survey survey = {86, 120, {{{16, 22.5, 1400}, {310, 420, 1600}, {-1.25, 1.25, 640}}}};
    const std::vector<Grid> grids = make_grids(survey, MagnitudeKernel(120, true));
    std::vector<Trees> trees = make_trees(grids);
    Random random(4);
    for (int draw = 0; draw < 10; ++draw) {
        const Model model = {{}, {along_the_stripe(random, survey)}};
        EXPECT_TRUE(converges(trees[0], densities_of(model, {}, StripeFrame(86)).back()))
            << to_lua(survey, model);
    }
}

TEST(Refinement, EndsForAbsurdModels) {
    const Survey survey = {82, 120, {{{16, 22.5, 700}, {350, 400, 800}, {-1.25, 1.25, 320}}}};
    const std::vector<Grid> grids = make_grids(survey, MagnitudeKernel(120, true));
    std::vector<Trees> trees = make_trees(grids);
    const std::vector<Model> models = {
        {{.q = 1e-300}, {{0, 1e300, 1e308, 1e300, -1e300, 1e-3}, {0, 370, 1e300, 1, 1, 1e300}}},
        {{.q = 5e-324}, {{0, 370, 0, 1, 1, 1}, {0, 370, -20, 0, 0, 1e308}}},
        {{.q = 1e300, .r0 = 0, .inner_power = -1e6},
         {{0, 370, 1e15, 1, 1, 1e13}, {0, 370, 20, 1, 1, 1.1e-4}}},
        {{.inner_power = 1e300, .outer_power = 150}, {}},
        {{.outer_power = 150}, {}},
    };
    for (const Model& model : models) {
        for (const SepDensity& density : densities_of(model, {}, StripeFrame(82))) {
            if (density.kind == SEP_NONE || density.kind == SEP_DISK) continue;
            EXPECT_TRUE(converges(trees[0], density)) << "kind " << density.kind << " of\n"
                                                      << to_lua(survey, model);
        }
    }
}

TEST(Refinement, GivesWayToTheDirectSumPastItsBudget) {
    const Survey survey = medium_survey(82, 350, 400);
    const MagnitudeKernel kernel(survey.convolve, false);
    const Catalogue no_stars;
    const auto halo_integral = [&](Integral method) {
        Integrator integrator(survey, kernel, method, 1);
        integrator.begin({densities_of({}, {}, StripeFrame(82))[SEP_HALO_ROW]});
        const std::unique_ptr<Sums> sums = make_cpu_sums(quick_engine(), no_stars, 0);
        while (!integrator.advance(quick_engine(), *sums, 1)) continue;
        return integrator.sums()[0].total.value();
    };
    const test::LogLines log;
    EXPECT_EQ(halo_integral(Integral::fast), halo_integral(Integral::direct));
    EXPECT_THAT(log.lines(), testing::ElementsAre(testing::HasSubstr("summed directly")));
}

}  // namespace
}  // namespace starstream::separation
