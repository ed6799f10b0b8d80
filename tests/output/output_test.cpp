#include <gmock/gmock.h>

#include <array>
#include <cstdio>
#include <limits>

#include "common/error.hpp"
#include "common/text_input.hpp"
#include "nbody/output/body_file.hpp"
#include "nbody/output/description.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/output/numbers.hpp"
#include "nbody/output/score_report.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/histogram_reader.hpp"
#include "nbody/scoring/scorer.hpp"
#include "tests/scoring/samples.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Pointwise;
using testing::StartsWith;

std::string body_file(const std::vector<Body>& bodies, const BodyFileFormat& format, int threads = 1) {
    const test::ScratchFolder folder;
    ThreadPool pool(threads);
    write_body_file(folder / "out", bodies, format, pool);
    return read_file(folder / "out", 1 << 26);
}

std::vector<double> last_row(std::string_view text) {
    text = trim(text);
    text.remove_prefix(text.rfind('\n'));
    std::vector<double> numbers;
    while (const std::optional<double> number = parse_number(next_word(text, "\n, ")))
        numbers.push_back(*number);
    return numbers;
}

Histogram sample_histogram(std::uint32_t seed) {
    ThreadPool pool(1);
    HistogramSettings settings = samples::galactic_grid(6, 2);
    settings.emd_ranges = {-50, 0.5, 1, 50};
    return make_histogram(samples::stream(2000, seed), samples::every_term(), settings, pool, best_simd());
}

TEST(Numbers, AreWrittenAsPrintfDoes) {
    Random random(7);
    for (int exponent = -1074; exponent < 1024; ++exponent) {
        const double value = std::ldexp(random.open_open() - 0.5, exponent);
        std::array<char, 400> expected{};
        std::snprintf(expected.data(), expected.size(), "%22.15f", value);
        std::string text;
        append_fixed(text, value, 15, 22);
        ASSERT_EQ(text, expected.data());
    }
    EXPECT_EQ(fixed(-std::numeric_limits<double>::quiet_NaN()), "nan");
}

TEST(BodyFile, TheSimpleForm) {
    const std::vector<Body> bodies = {{{1, 2, 3}, {4, 5, 6}, 1, 7, dark_type},
                                      {{5, 2, -1}, {0, 1, 2}, 3, 8, star_type}};
    BodyFileFormat format;
    format.has_galaxy = true;
    EXPECT_THAT(
        body_file(bodies, format),
        AllOf(StartsWith("simple_output = 1\nhasMilkyway  = 1\ncenterOfMass = 4.000000, 2.000000, "
                         "0.000000,   centerOfMomentum = 1.000000, 2.000000, 3.000000,   sunGCDist = 8kpc"),
              HasSubstr("true\n# ignore"),
              HasSubstr("\n       1,        7,      1.000000000000000,      2.000000000000000, ")));
    EXPECT_THAT(last_row(body_file(bodies, format)), testing::ElementsAre(0, 8, 5, 2, -1, 0, 1, 2, 3));
    format.enclosed = true;
    EXPECT_THAT(body_file(bodies, format), AllOf(StartsWith("<bodies>\nsimple"), EndsWith("0\n</bodies>\n")));
}

TEST(BodyFile, TheFullFormHasStreamCoordinatesIfThereIsAFrame) {
    BodyFileFormat format;
    format.output.simple_output = false;
    format.observation.sun_velocity = {0, -3, 3};
    const std::vector<Body> bodies = {{{-8, -2, 2}, {0, -3, 3}, 0.5, 1, star_type}};
    const double root = std::sqrt(2);
    std::vector<double> expected = {0, 1, -8, -2, 2, 270, 45, 2 * root, 0, -3, 3, 0.5, 3 * root, 0, 0};
    EXPECT_THAT(last_row(body_file(bodies, format)), Pointwise(DoubleNear(1e-13), expected));
    format.settings = samples::galactic_grid(1, 1);
    expected.insert(expected.end(), {-90, -45});
    EXPECT_THAT(last_row(body_file(bodies, format)), Pointwise(DoubleNear(1e-13), expected));
}

TEST(BodyFile, MasslessBodiesHaveTheirPlainMeanAsCentre) {
    EXPECT_THAT(body_file({{.position = {1, 0, 0}}, {.position = {2, 0, 0}}}, {}),
                HasSubstr("Mass = 1.500000"));
}

TEST(BodyFile, ManyBodiesKeepTheirOrderOnAnyThreads) {
    const std::vector<Body> bodies = samples::stream(17'001, 8);
    const std::string text = body_file(bodies, {});
    EXPECT_EQ(std::ranges::count(text, '\n'), 17'005);
    EXPECT_EQ(last_row(text).at(1), 17'001);
    EXPECT_TRUE(body_file(bodies, {}, 7) == text);
}

TEST(HistogramFile, ReadsBackAsItWasWritten) {
    const Histogram histogram = sample_histogram(9);
    const std::string text = format_histogram(histogram, true);
    const Histogram read =
        parse_histogram(histogram_comments({}, {}, {}, {}, {}) + histogram_column_comment(histogram) + text,
                        "", HistogramRole::model);
    EXPECT_THAT(text, AllOf(StartsWith("<histogram>\nn = "), HasSubstr("\nhasPM = 1\n!\n1 -41.66666")));
    EXPECT_EQ(read.ranges, histogram.ranges);
    EXPECT_NEAR(read.momentum.value().y, histogram.momentum.value().y, 5e-7);  // it has six decimals
    EXPECT_THAT(text, testing::ContainsRegex("betaBins = 2\nL = .*\nLErr = .*\nEMDRange = [^ ]*\n"));
    for (std::size_t s = 0; s < statistic_count; ++s)
        EXPECT_NEAR(read.bins[5].statistics.at(s).error, histogram.bins[5].statistics.at(s).error, 1e-15);
    EXPECT_EQ(format_histogram(read, true), text);
}

TEST(ScoreReport, TagsHoldMinusTheScore) {
    EXPECT_EQ(result_tags({worst_score, {{Term::shape, 1.5}, {Term::proper_motion_ra, 0.25}}}),
              "<search_likelihood>-9999999.900000000372529</search_likelihood>\n"
              "<search_likelihood_EMD>-1.500000000000000</search_likelihood_EMD>\n"
              "<search_likelihood_PM_ra>-0.250000000000000</search_likelihood_PM_ra>\n");
}

TEST(ScoreReport, TheLogLineCountsTheEmptyEntries) {
    EXPECT_THAT(describe_entries({1, {}, 32, 3}),
                HasSubstr("no value in 3 of the data's 32 measured entries"));
}

TEST(ScoreReport, TheBinThatDiffersMostComesFirst) {
    const Histogram data = sample_histogram(9);
    Histogram model = sample_histogram(10);
    model.bins[6].fraction.value += 0.25;
    model.bins[4][Statistic::distance].value += 3;
    const std::string report = explain_match(data, model, Scorer(data, {Term::distance}).match(model));
    EXPECT_THAT(report,
                AllOf(HasSubstr("\nmean distance "), HasSubstr("difference\n     7     8.333   -12.500"),
                      HasSubstr("score\n     5    -8.333   -12.500  mean distance")));
}

}  // namespace
}  // namespace starstream::nbody
