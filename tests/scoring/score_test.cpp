#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "common/error.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/earth_mover.hpp"
#include "nbody/scoring/scorer.hpp"
#include "tests/scoring/samples.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Counts on the grid from -50 to 50 degrees, each with an error of 2, out of 200 bodies of mass 0.5.
Histogram with_counts(const std::vector<double>& counts, std::int64_t beta_bins = 1) {
    Histogram histogram = empty_histogram(samples::every_term(),
                                          samples::galactic_grid(std::ssize(counts) / beta_bins, beta_bins));
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    histogram.name = "sample.hist";
    histogram.count = std::llround(total);
    histogram.simulated = 200;
    histogram.particle_mass = 0.5;
    for (std::size_t k = 0; total > 0 && k < counts.size(); ++k)
        histogram.bins[k].fraction = {counts[k] / total, 2 / total};
    return histogram;
}

double term_of(const Score& score, Term term) {
    const auto found = std::ranges::find(score.terms, term, &TermValue::term);
    return found == score.terms.end() ? -1 : found->value;
}

double match(const Histogram& data, const Histogram& model, Term term) {
    return term_of(Scorer(data, {term}).match(model), term);
}

double shape_for(double degrees) { return -300 * std::log(1 - degrees / 50); }

TEST(EarthMover, EqualsTheRunningSumOnALine) {
    Random random(4);
    for (int trial = 0; trial < 50; ++trial) {
        std::vector<WeightedPoint> from;
        std::vector<WeightedPoint> to;
        for (int i = 0; i < 2 + trial; ++i) {
            from.push_back({0.7 * i, 3, std::floor(5 * random.open_open()) + (i == 0 ? 1 : 0)});
            to.push_back({0.7 * i, 3, 0});
        }
        for (std::size_t i = 0; i < from.size(); ++i) to[(i * i + 1) % to.size()].weight += from[i].weight;
        double carried = 0;
        double work = 0;
        double total = 0;
        for (std::size_t i = 0; i < from.size(); ++i) {
            carried += from[i].weight - to[i].weight;
            work += 0.7 * std::abs(carried);
            total += from[i].weight;
        }
        EXPECT_NEAR(earth_movers_distance(from, to), work / total, 1e-13);
    }
}

TEST(EarthMover, EqualsTheBestAssignmentInThePlaneWithTheExcessLeftBehind) {
    Random random(5);
    for (std::size_t trial = 0; trial < 30; ++trial) {
        const auto points = [&](std::size_t count) {
            std::vector<WeightedPoint> made(count);
            for (WeightedPoint& point : made) point = {90 * random.open_open(), 30 * random.open_open(), 0.1};
            return made;
        };
        const std::vector<WeightedPoint> few = points(1 + trial % 6);
        const std::vector<WeightedPoint> many = points(6);
        std::vector<std::size_t> order = {0, 1, 2, 3, 4, 5};
        double best = std::numeric_limits<double>::infinity();
        do {
            double work = 0;
            for (std::size_t i = 0; i < few.size(); ++i)
                work += std::hypot(few[i].x - many[order[i]].x, few[i].y - many[order[i]].y);
            best = std::min(best, work);
        } while (std::ranges::next_permutation(order).found);
        EXPECT_NEAR(earth_movers_distance(few, many), best / 6, 1e-13);
        EXPECT_EQ(earth_movers_distance(many, few), earth_movers_distance(few, many));
    }
}

TEST(Terms, ShapeAndMassOfAShiftedStream) {
    const Score score = Scorer(with_counts({0, 50, 50, 0}), {}).match(with_counts({0, 0, 40, 40}));
    EXPECT_NEAR(term_of(score, Term::shape), shape_for(25), 1e-9);
    EXPECT_NEAR(term_of(score, Term::mass), 100 / (2 * (0.25 * 16 + 0.25 * 80 * 0.4 * 0.6)), 1e-12);
    EXPECT_EQ(score.total, score.terms[0].value + score.terms[1].value);
}

TEST(Terms, EachRangeIsNormalisedAloneAndWeighedByItsData) {
    Histogram data = with_counts({30, 0, 0, 70});
    data.ranges = {{-50, 0}, {0, 50}};
    EXPECT_NEAR(match(data, with_counts({0, 5, 0, 1}), Term::shape), shape_for(0.3 * 25), 1e-8);
    EXPECT_TRUE(std::isnan(match(data, with_counts({0, 5, 0, 0}), Term::shape)));
}

TEST(Terms, CountsOverNZeroTheShapeWithAWarning) {
    Histogram data = with_counts({30, 0, 0, 70});
    data.ranges = {{-50, 50}, {0, 50}};
    const test::LogLines log;
    EXPECT_EQ(match(data, with_counts({0, 5, 1, 0}), Term::shape), 0);
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("0 for every model")));
}

TEST(Terms, ATwoDimensionalGridWithoutRangesIsSeenInPartWithAWarning) {
    const test::LogLines log;
    EXPECT_EQ(match(with_counts({9, 9, 9, 0}, 2), with_counts({9, 9, 0, 9}, 2), Term::shape), 0);
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("EMDRange")));
}

TEST(Terms, AStatisticSumsTheUsedBinsWhereTheDataHaveAValue) {
    Histogram data = with_counts({25, 25, 25, 25});
    Histogram model = data;
    data.bins[0][Statistic::distance] = {20, 3};
    model.bins[0][Statistic::distance] = {30, 4};
    data.bins[1][Statistic::distance] = {20, 3};  // the model has no value
    model.bins[2][Statistic::distance] = {30, 4};
    data.bins[3][Statistic::distance] = {20, 3};
    data.bins[3].used = false;
    EXPECT_EQ(match(data, model, Term::distance), (4 + 25) / 2.0);
}

TEST(Terms, TheModelsBetaDispersionIsSmoothedOverTheWindow) {
    Histogram data = with_counts({25, 25, 25, 25});
    Histogram model = data;
    data.bins[1][Statistic::beta_dispersion] = {1, 6};
    model.bins[0][Statistic::beta_dispersion] = {10, 3};
    model.bins[2][Statistic::beta_dispersion] = {18, 4};
    model.bins[3][Statistic::beta_dispersion] = {99, 1};
    for (const int window : {3, 4}) {
        data.smoothing_window = window;
        EXPECT_DOUBLE_EQ(match(data, model, Term::beta_dispersion), 0.5 * 13 * 13 / (6.5 * 6.5));
    }
}

TEST(Terms, TheWorkunitsMomentumOverridesTheDatas) {
    Histogram data = with_counts({50, 50});
    Histogram model = data;
    data.momentum = {1, 2, 3};
    data.momentum_error = {1, 2, 4};
    model.momentum = {2, 6, 15};
    EXPECT_EQ(match(data, model, Term::momentum), (1 + 4 + 9) / 2.0);

    HistogramSettings settings = samples::galactic_grid(2, 1);
    settings.momentum = {2, 6, 11};
    EXPECT_EQ(Scorer(data, samples::every_term(), settings).score_simulation(model, 200).terms.back(),
              (TermValue{Term::momentum, 0.5}));
}

TEST(Terms, TheBinwiseShapeMethods) {
    // With one lambda bin only the first row counts: y = 0.5 +- 0.02, and g = 0.25 / 4.
    const double y = 0.5;
    const double g = 0.0625;
    const double d = y - g;
    const auto stirling = [](double x) { return (x + 0.5) * std::log(x); };
    const std::vector<std::pair<ShapeMethod, double>> cases = {
        {ShapeMethod::original, d * d / 4e-4},
        {ShapeMethod::alt_original, d * d / (4e-4 + 0.005 * 0.995 / 16)},
        {ShapeMethod::chisq_alt, 0.5 * d * d / (y + g)},
        {ShapeMethod::poisson, 2 * (d - g * std::log(8))},
        {ShapeMethod::kolmogorov, d},
        {ShapeMethod::kullback_leibler, y * std::log(16.0 / 9) + g * std::log(2.0 / 9)},
        {ShapeMethod::saha, stirling(50.25) - stirling(50) - stirling(0.25) - 0.918938533204673}};
    const test::LogLines log;
    for (const auto& [method, expected] : cases) {
        HistogramSettings settings = samples::galactic_grid(1, 2);
        settings.method = method;
        const Scorer scorer(with_counts({50, 50}, 2), Context(), settings);
        EXPECT_NEAR(term_of(scorer.score_simulation(with_counts({1, 3}, 2), 200), Term::shape), expected,
                    1e-11);
        EXPECT_EQ(scorer.score_simulation(with_counts({0, 0}, 2), 200).total, worst_score);
    }
    EXPECT_EQ(log.lines().size(), cases.size());
}

TEST(Limits, ASimulationsScoreStaysBetweenTheBestAndTheWorst) {
    const Scorer scorer(with_counts({100, 0, 0, 0}), Context(), samples::galactic_grid(4, 1));
    EXPECT_EQ(scorer.score_simulation(scorer.data(), 200).total, best_score);
    EXPECT_EQ(scorer.score_simulation(with_counts({0, 0, 0, 100}), 200), Score());
    EXPECT_EQ(
        scorer.score_simulation(scorer.data(), 1'000'001),
        (Score{worst_score, {{Term::shape, worst_score}, {Term::mass, 0}, {Term::beta_dispersion, 0}}}));
    EXPECT_EQ(scorer.score_simulation(with_counts({0, 0, 100, 0}), 200).terms[0].value, worst_score);
    EXPECT_EQ(scorer.match(with_counts({0, 0, 0, 0})).total, worst_score);
}

TEST(Scorer, RefusesWhatCannotBeScored) {
    const Histogram good = with_counts({0, 50, 50, 0});
    const auto refused = [&](const auto& spoil, std::vector<Term> terms, const char* cause) {
        Histogram data = good;
        spoil(data);
        EXPECT_THAT([&] { static_cast<void>(Scorer(data, terms).match(good)); },
                    ThrowsMessage<InputError>(AllOf(HasSubstr("sample.hist"), HasSubstr(cause))));
    };
    refused([](Histogram& h) { h = with_counts({1, 2, 3}); }, {}, "lambdaBins = 3");
    refused([](Histogram& h) { h.bins[3].lambda += 13; }, {}, "half a bin");
    refused([](Histogram& h) { h.ranges = {{30, 50}}; }, {}, "no object");
    refused([](Histogram& h) { h.columns = 15; }, {Term::proper_motion_ra}, "15 columns");
    refused([](Histogram& h) { h.momentum = Vec3{}; }, {Term::momentum}, "LErr");
    refused([](Histogram& h) { h = with_counts(std::vector<double>(5000, 1)); }, {}, "limit");
    refused([](Histogram& h) { std::ranges::for_each(h.bins, [](Bin& bin) { bin.used = false; }); }, {},
            "unused");
}

}  // namespace
}  // namespace starstream::nbody
