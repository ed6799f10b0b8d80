#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "common/error.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/scorer.hpp"
#include "tests/scoring/samples.hpp"

namespace starstream::nbody {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Pair;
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

TEST(Terms, ShapeAndMassOfAShiftedStream) {
    const Score score = Scorer(with_counts({0, 50, 50, 0}), {}).match(with_counts({0, 0, 40, 40}));
    EXPECT_NEAR(term_of(score, Term::shape), shape_for(25), 1e-9);
    EXPECT_NEAR(term_of(score, Term::mass), 100 / (2 * (0.25 * 16 + 0.25 * 80 * 0.4 * 0.6)), 1e-12);
    EXPECT_EQ(score.total, score.terms[0].value + score.terms[1].value);
}

TEST(Terms, EachRangeIsNormalisedAloneAndWeighedByItsData) {
    Histogram data = with_counts({30, 0, 0, 70});
    data.ranges = {{-50, 0}, {0, 50}};
    EXPECT_NEAR(match(data, with_counts({0, 5, 0, 1}), Term::shape), 0.3 * shape_for(25), 1e-8);
    EXPECT_TRUE(std::isnan(match(data, with_counts({0, 5, 0, 0}), Term::shape)));
}

TEST(Terms, OverlappingRangesCountInAnyOrder) {
    Histogram data = with_counts({30, 0, 0, 70});
    const Histogram model = with_counts({0, 30, 70, 0});
    data.ranges = {{-50, 0}, {-50, 50}};
    const Score score = Scorer(data, {}).match(model);
    EXPECT_NEAR(term_of(score, Term::shape), shape_for(25), 1e-9);
    std::ranges::reverse(data.ranges);
    EXPECT_EQ(Scorer(data, {}).match(model), score);
}

TEST(Terms, TheHeadersCountOnlyTurnsFractionsIntoCounts) {
    Histogram data = with_counts({0, 50, 50, 0});
    data.count = 99;
    for (Bin& bin : data.bins) bin.fraction = {bin.fraction.value * 100 / 99, 2.0 / 99};
    EXPECT_NEAR(match(data, with_counts({0, 0, 50, 50}), Term::shape), shape_for(25), 1e-9);
    EXPECT_EQ(match(data, with_counts({0, 0, 50, 50}), Term::mass), 0);
}

TEST(Terms, WithoutRangesEveryRowOfAGridCounts) {
    EXPECT_NEAR(match(with_counts({9, 9, 9, 0}, 2), with_counts({9, 9, 0, 9}, 2), Term::shape),
                shape_for(25.0 / 3), 1e-8);
}

TEST(Terms, TheMassIsComparedRangeByRange) {
    Histogram data = with_counts({30, 0, 0, 70});
    data.ranges = {{-50, 0}, {0, 50}};
    const auto part = [](double model) {
        return 100 / (2 * (2 + 0.25 * model * (model / 200) * (1 - model / 200)));
    };
    EXPECT_NEAR(match(data, with_counts({0, 50, 50, 0}), Term::mass), 2 * part(50), 1e-12);
}

TEST(Terms, AMassWithoutErrorIsRightOrTheWorst) {
    Histogram data = with_counts({100, 100});
    for (Bin& bin : data.bins) bin.fraction.error = 0;
    EXPECT_EQ(match(data, data, Term::mass), 0);
    EXPECT_EQ(match(data, with_counts({150, 150}), Term::mass), worst_score);
}

TEST(Terms, AnyHistogramScoresZeroAgainstItselfAndAsItsMirrorImageDoes) {
    Random random(3);
    const auto counts = [&] {
        std::vector<double> made(12);
        for (double& count : made) count = 1 + 9 * random.open_open();
        return made;
    };
    for (int trial = 0; trial < 60; ++trial) {
        Histogram data = with_counts(counts(), 1 + trial % 3);
        Histogram model = with_counts(counts(), 1 + trial % 3);
        data.bins[static_cast<std::size_t>(trial % 12)].used = false;
        if (trial % 2 == 0) data.ranges = {{-50, 20}, {-20, 50}};
        EXPECT_EQ(Scorer(data, {}).match(data).total, 0);
        const double score = Scorer(data, {}).match(model).total;
        std::ranges::reverse(data.bins);
        std::ranges::reverse(model.bins);
        EXPECT_NEAR(Scorer(data, {}).match(model).total, score, 1e-12);
    }
}

TEST(Terms, AtLevel97EachRangeIsMeasuredAgainstItsSpan) {
    Context context;
    context.level = 97;
    HistogramSettings settings = samples::galactic_grid(4, 1);
    const auto shape = [&](const std::vector<double>& model) {
        const Scorer scorer(with_counts({30, 0, 0, 70}), context, settings);
        return term_of(scorer.score_simulation(with_counts(model), 200), Term::shape);
    };
    EXPECT_NEAR(shape({100, 0, 0, 0}), -300 * std::log(1 - 52.5 / 75), 1e-9);
    settings.emd_ranges = {-50, 0, 0, 50};
    EXPECT_NEAR(shape({1, 1, 1, 3}), -300 * (std::log(0.5) + std::log(0.75)), 1e-9);
    settings.emd_ranges = {-50, 0, 30, 50};
    EXPECT_THAT([&] { shape({1, 1, 1, 3}); }, ThrowsMessage<InputError>(HasSubstr("one bin wide")));
    context.level = 96;
    EXPECT_NEAR(shape({1, 1, 1, 3}), 0.3 * shape_for(12.5), 1e-9);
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
    EXPECT_THAT([&] { Scorer(data, samples::every_term(), settings); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("LErr"), HasSubstr("HistogramParams"))));
    settings.momentum_error = {1, 1, 2};
    EXPECT_EQ(Scorer(data, samples::every_term(), settings).score_simulation(model, 200).terms.back(),
              (TermValue{Term::momentum, 2}));
}

TEST(Terms, TheBinwiseShapeMethods) {
    // The data's fractions are 0.5, 0.5, 0 and 0, each +- 0.02, and the model's 0.25, 0, 0.75 and 0, +- 0.5.
    Histogram data = with_counts({50, 50, 0, 0, 25}, 5);
    data.bins[4].used = false;
    const std::vector<std::pair<ShapeMethod, double>> cases = {
        {ShapeMethod::original, 0.875 / 4e-4},
        {ShapeMethod::alt_original, 0.875 / (4e-4 + 0.25)},
        {ShapeMethod::chisq_alt, 0.5 * (0.0625 / 0.75 + 0.5 + 0.75)},
        {ShapeMethod::poisson, 2 * (0.25 - 0.25 * std::log(2) + 0.5 + 0.75)},
        {ShapeMethod::kolmogorov, 0.75},
        {ShapeMethod::kullback_leibler,
         0.5 * std::log(4.0 / 3) + 0.25 * std::log(2.0 / 3) + 1.25 * std::log(2)},
        {ShapeMethod::saha,
         50 * std::log(52.0 / 51) + std::log(26.0 / 51) + 50 * std::log(1.04) + 3 * std::log(26)}};
    for (const auto& [method, expected] : cases) {
        HistogramSettings settings = samples::galactic_grid(1, 5);
        settings.method = method;
        const Scorer scorer(data, Context(), settings);
        const auto score = [&](const std::vector<double>& counts) {
            return scorer.score_simulation(with_counts(counts, 5), 200);
        };
        EXPECT_NEAR(term_of(score({1, 0, 3, 0, 6}), Term::shape), expected, 1e-11);
        EXPECT_NEAR(term_of(score({4, 4, 0, 0, 9}), Term::shape), 0, 1e-13);
        EXPECT_EQ(score({0, 0, 0, 0, 9}), Score());
    }
}

TEST(Entries, EveryScoreCountsThoseThatTheModelLacks) {
    Histogram data = with_counts({100, 0, 0, 0});
    for (Bin& bin : data.bins) bin[Statistic::beta_dispersion] = bin[Statistic::distance] = {1, 1};
    data.bins[2][Statistic::beta_dispersion] = {0, 0};
    data.bins[3].used = false;
    const auto counted = [](const Score& score) {
        return std::pair(score.empty_entries, score.measured_entries);
    };
    const auto with_one_value = [](const std::vector<double>& counts) {
        Histogram model = with_counts(counts);
        model.bins[0][Statistic::beta_dispersion] = {2, 1};
        return model;
    };
    const Histogram model = with_one_value({50, 50, 0, 0});
    const Scorer scorer(data, Context(), samples::galactic_grid(4, 1));
    EXPECT_THAT(counted(scorer.score_simulation(model, 200)), Pair(1, 2));
    EXPECT_THAT(counted(scorer.score_simulation(model, 1'000'001)), Pair(1, 2));  // too few stars
    EXPECT_THAT(counted(scorer.score_simulation(with_one_value({0, 0, 0, 9}), 200)),
                Pair(1, 2));  // undefined
    EXPECT_THAT(counted(Scorer(data, {Term::distance, Term::beta_dispersion}).match(model)), Pair(4, 5));
    EXPECT_THAT(counted(Scorer(data, {Term::distance}).match(with_counts({0, 0, 0, 0}))), Pair(3, 3));
    EXPECT_THAT(counted(Scorer(data, {}).match(model)), Pair(0, 0));
    data.smoothing_window = 3;
    EXPECT_THAT(counted(Scorer(data, {Term::beta_dispersion}).match(model)), Pair(0, 2));
}

TEST(Limits, ARowMayBeLongAndAGridIsRefusedBeforeAnyScore) {
    const Histogram row = with_counts(std::vector<double>(5000, 1));
    EXPECT_EQ(Scorer(row, {}).match(row).total, 0);
    const auto over_limit = ThrowsMessage<InputError>(AllOf(HasSubstr("sample.hist"), HasSubstr("limit")));
    Histogram bent = row;
    bent.bins[7].beta = 1;
    EXPECT_THAT([&] { static_cast<void>(Scorer(row, {}).match(bent)); }, over_limit);
    Histogram repeated = row;
    repeated.ranges.assign(300, {-50, 50});
    EXPECT_THAT([&] { Scorer(repeated, {}); }, over_limit);

    Histogram grid = with_counts(std::vector<double>(5000, 1), 2);
    HistogramSettings settings = samples::galactic_grid(2500, 2);
    EXPECT_THAT([&] { Scorer(grid, {}, settings); }, over_limit);
    settings.emd_ranges = {-50, 0, 0, 50};
    EXPECT_NO_THROW(Scorer(grid, {}, settings));
    settings.emd_ranges = {-50, 20, -20, 50};
    EXPECT_THAT([&] { Scorer(grid, {}, settings); }, over_limit);
    settings.method = ShapeMethod::poisson;
    EXPECT_NO_THROW(Scorer(grid, {}, settings));
}

TEST(Scorer, TheDatasCentresMustRunAsTheWorkunitsDo) {
    Histogram data = with_counts({0, 50, 50, 0});
    HistogramSettings settings = samples::galactic_grid(4, 1);
    std::swap(settings.lambda_start, settings.lambda_end);
    const auto elsewhere = ThrowsMessage<InputError>(HasSubstr("half a bin"));
    EXPECT_THAT([&] { Scorer(data, {}, settings); }, elsewhere);
    std::ranges::reverse(data.bins);
    settings.beta_start = settings.beta_end = 1e-16;
    EXPECT_NO_THROW(Scorer(data, {}, settings));
    settings.beta_start = settings.beta_end = -180;
    EXPECT_THAT([&] { Scorer(data, {}, settings); }, elsewhere);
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
    refused([](Histogram&) {}, {Term::momentum}, "L = ");
    refused([](Histogram& h) { h.momentum = h.momentum_error = Vec3{1, 1, 1}; }, {Term::momentum}, "L = ");
    refused([](Histogram& h) { h.momentum = Vec3{}; }, {Term::momentum}, "LErr");
    refused([](Histogram& h) { std::ranges::for_each(h.bins, [](Bin& bin) { bin.used = false; }); }, {},
            "unused");
}

}  // namespace
}  // namespace starstream::nbody
