#include <gmock/gmock.h>

#include "common/error.hpp"
#include "common/random.hpp"
#include "nbody/scoring/histogram_reader.hpp"

namespace starstream::nbody {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string header =
    "n = 40\nmassPerParticle = 0.5\ntotalSimulated = 50\nlambdaBins = 2\nbetaBins = 1\n";
const std::string clean = header + "1 -5 0 0.25 0.125 1 2 3 4\n0 5 0 0.75 0.125 5 6 7 8\n";

Histogram parse(const std::string& text, HistogramRole role = HistogramRole::data) {
    return parse_histogram(text, "in.hist", role);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

std::string twice(const std::string& row) { return row + '\n' + row + '\n'; }

TEST(HistogramReader, ReadsHeaderAndRows) {
    const Histogram histogram = parse(
        "EMDRange = {{-5.1, 0}, {1, 9}}\nbetaDispBins=3\nL = {1, 2, 3}\n"
        "LErr = {4,5,6}\nphi = 1, theta = 2, psi = 3\n" +
        clean);
    EXPECT_EQ(histogram.count, 40);
    EXPECT_EQ(histogram.simulated, 50);
    EXPECT_EQ(histogram.particle_mass, 0.5);
    EXPECT_THAT(histogram.ranges, ElementsAre(LambdaRange{-5.1F, 0}, LambdaRange{1, 9}));
    EXPECT_EQ(histogram.smoothing_window, 3);
    EXPECT_EQ(histogram.momentum, (Vec3{1, 2, 3}));
    EXPECT_EQ(histogram.momentum_error, (Vec3{4, 5, 6}));
    EXPECT_THAT(histogram.bins, ElementsAre(Bin{true, -5, 0, {0.25, 0.125}, {{{1, 2}, {3, 4}}}},
                                            Bin{false, 5, 0, {0.75, 0.125}, {{{5, 6}, {7, 8}}}}));
    EXPECT_TRUE(parse(clean, HistogramRole::model).bins[1].used);
}

TEST(HistogramReader, ReadsEveryLayout) {
    const Histogram four = parse("n = 40\nmassPerParticle = 1\n" + twice("1 -5 0.5 0.25"));
    EXPECT_EQ(four.lambda_bins, 2);
    EXPECT_EQ(four.bins[0], (Bin{true, -5, 0, {0.5, 0.25}}));
    EXPECT_EQ(parse(header + twice("1 -5 2 0.5 0.25")).bins[0], (Bin{true, -5, 2, {0.5, 0.25}}));
    EXPECT_EQ(parse(header + twice("1 -5 2 0.5 0.25 8 9")).bins[0][Statistic::velocity_dispersion],
              (Measurement{8, 9}));

    const std::string rows = twice("1 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18");
    EXPECT_EQ(parse(header + rows).columns, 9);
    EXPECT_EQ(parse(header + "!\n" + rows).columns, 15);
    EXPECT_EQ(parse(header + "usage = 1\n" + rows).bins[1][Statistic::distance], (Measurement{13, 14}));
    EXPECT_EQ(parse(header + "!\nhasPM = 1\n" + rows).bins[1][Statistic::proper_motion_ra],
              (Measurement{17, 18}));
}

TEST(HistogramReader, FilesAsPeopleSaveThemGiveTheCleanResult) {
    const std::string rows = clean.substr(header.size());
    for (const std::string& text :
         {"\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
          replaced(clean, "\n", " # why\n \t\n  "), replaced(clean, " ", "\t"),
          "  # a comment\n<histogram>\n" + clean + "</histogram>", replaced(clean, "n = 40", "n=4.0e1"),
          replaced(clean, "\n1 ", "\n1.0 "), header + replaced(rows, " ", "; "),
          replaced(header, "\n", ",,,,\n") + ",,,,\n" + replaced(rows, " ", ","),
          replaced(clean, " 8\n", " 8 and a remark")}) {
        EXPECT_EQ(parse(text), parse(clean)) << text;
    }
}

TEST(HistogramReader, FaultsNameTheFileTheLineAndTheCause) {
    const auto refused = [](const std::string& text, const std::string& cause) {
        EXPECT_THAT([&] { parse(text, HistogramRole::model); },
                    ThrowsMessage<InputError>(AllOf(HasSubstr("in.hist"), HasSubstr(cause))));
    };
    refused("# nothing\n", "no row");
    refused("n = 3\n" + clean, "line 2: 'n' is given twice");
    refused("colour = red\n" + clean, "line 1: 'colour = red'");
    refused("EMDRange = {1, 2, 3}\n" + clean, "line 1: EMDRange needs pairs");
    refused(replaced(clean, "n = 40", "n = 40.5"), "line 1: n must be a whole number");
    refused(replaced(clean, "= 0.5", "= -1"), "massPerParticle");
    refused(replaced(clean, "totalSimulated = 50\n", ""), "totalSimulated");
    refused(replaced(clean, "lambdaBins = 2", "lambdaBins = 3"), "2 rows");
    refused(replaced(clean, "0.25", "0,25"), "line 6: column 4 holds '0,25'");
    refused(replaced(clean, "0.25", "nan"), "line 6: column 4 holds 'nan'");
    refused(replaced(clean, "0.25", "-0.25"), "line 6: the bin's fraction is negative");
    refused(replaced(clean, " 7 8", ""), "line 7: this row has 7 columns");
    refused(replaced(clean, " 3 4", ""), "line 7: this row has 9 columns");
    refused(replaced(clean, "\n0 5", "\n2 5"), "line 7: the first column");
    refused(header + "1,-5,0,0.25,,1,2,3,4\n1,5,0,0.75,0.125,5,6,7,8\n", "line");
    const std::string full = "1\t5\t0\t0.75\t0.125\t5\t6\t7\t8";
    for (const std::string further : {"", "\t9", "\t9\t10\t11\t12\t13\t14"}) {
        const std::string whole = full + further + '\n';
        refused(header + whole + replaced(whole, "0.75", ""), "line 7");
        refused(header + replaced(whole, "0.75", "") + whole, "line 6");
    }
    refused(twice("1 -5 0.5 0.25"), "'n = ...', 'massPerParticle = ...'");
}

const std::string surveyed =
    "sunGCDist = 8.1\nsunHeight = 0.02\nsunVel = {13, 251, 8}\ngalacticCentre = {266, -29, 0}\n"
    "streamAngles = {10, 20, 30}\nleftHanded = 0\nlambdaLimits = {-10, 10}\nbetaLimits = {-1, 1}\n"
    "trackDegree = 2\n" +
    clean;

TEST(HistogramReader, ReadsHowTheStarsWereMeasured) {
    const Survey expected = {
        {8.1, {13, 251, 8}, {{10, 20, 30}}, false, 0.02, Vec3{266, -29, 0}}, {-10, 10}, {-1, 1}, 2};
    EXPECT_EQ(parse(surveyed).survey, expected);
    EXPECT_EQ(parse(clean).survey, std::nullopt);
}

TEST(HistogramReader, RefusesDataThatNoModelCanBeMeasuredLike) {
    const auto refused = [](const std::string& from, const std::string& to, const std::string& cause) {
        EXPECT_THAT([&] { parse(replaced(surveyed, from, to)); },
                    ThrowsMessage<InputError>(AllOf(HasSubstr("in.hist"), HasSubstr(cause))));
    };
    refused("leftHanded = 0\n", "", "lacks 'leftHanded");
    refused("= 0.02", "= 20", "the Sun's height");
    refused("{-10, 10}", "{-10}", "line 7: lambdaLimits");
    refused("{-10, 10}", "{10, 10}", "lambda");
    refused("trackDegree = 2", "trackDegree = 3", "line 9: trackDegree");
    refused("0.25 0.125", "0.25 -1", "line 15: the fraction's error is negative");
}

TEST(HistogramReader, AnyEditGivesAWholeGridOrAnInputError) {
    Random random(6);
    const auto below = [&](std::size_t size) {
        return static_cast<std::size_t>(random.close_open() * static_cast<double>(size));
    };
    const std::string alphabet = "019.e-,;=!#{} \t\n";
    int accepted = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        std::string text = trial % 2 == 0 ? clean : surveyed;
        text.replace(below(text.size()), below(3), below(3), alphabet[below(alphabet.size())]);
        try {
            const Histogram histogram = parse(text);
            ASSERT_EQ(std::ssize(histogram.bins), histogram.lambda_bins * histogram.beta_bins) << text;
            ++accepted;
        } catch (const InputError& error) {
            ASSERT_THAT(error.what(), HasSubstr("in.hist"));
        }
    }
    EXPECT_GT(accepted, 300);
}

}  // namespace
}  // namespace starstream::nbody
