#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "separation/model/densities.hpp"
#include "separation/sums/sums.hpp"
#include "tests/separation/samples.hpp"

namespace starstream::separation {
namespace {

constexpr double promised = 1.5e-11;
/// Terms below 2^-1021 are dropped.
constexpr double underflow = 1e-305;

double log_uniform(Random& random, double low, double high) {
    return std::exp(uniform(random, std::log(low), std::log(high)));
}

/// A star's entry from every point of the kernel.
double plain_sum(const SepDensity& density, const SepStar& star, const MagnitudeKernel& kernel) {
    const auto kind = static_cast<int>(density.kind);
    const SepLine line = sep_star_line(kind, &density, star.direction, star.blur.distance);
    double sum = 0;
    for (const SepPoint& point : kernel.points())
        sum += sep_point_weight(point, star.blur.sharpness) * sep_density(kind, &density, line, point.ratio);
    return sum * star.blur.scale;
}

/// Each star fills a group, so that no neighbour lends it a longer rule.
Catalogue lone_stars(const std::vector<Star>& stars, const StripeFrame& frame,
                     const MagnitudeKernel& kernel) {
    Catalogue catalogue = make_catalogue(stars, frame, kernel, *quick_engine().threads);
    std::vector<SepStar> copies;
    for (const SepStar& star : std::span(catalogue.stars).first(stars.size()))
        copies.insert(copies.end(), SEP_GROUP, star);
    catalogue.stars = copies;
    catalogue.origins.resize(copies.size());
    return catalogue;
}

/// The worst relative error of the halo's and the streams' entries, at every `step`th star.
double worst_error(const Catalogue& catalogue, std::size_t step, const MagnitudeKernel& kernel,
                   const std::vector<SepDensity>& densities) {
    std::vector<Row> rows;
    for (const SepDensity& density : densities) {
        if (density.kind != SEP_NONE) rows.push_back({rows.size(), density});
    }
    const std::unique_ptr<Sums> sums = make_cpu_sums(quick_engine(), catalogue, rows.size());
    sums->fill_rows(rows);
    const std::vector<double> table = sums->table();
    double worst = 0;
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < catalogue.count(); i += step) {
            const double expected = plain_sum(row.density, catalogue.stars[i], kernel);
            const double entry = table[row.index * catalogue.stars.size() + i];
            const double error = std::abs(entry - expected) / (std::abs(expected) + underflow / promised);
            if (entry != expected && !(error <= worst)) worst = std::isnan(error) ? SS_INFINITY : error;
        }
    }
    return worst;
}

/// Halos and streams far beyond the server's bounds, with stars that pass through or just miss them.
void expect_the_plain_sum(int rounds) {
    Random random(3);
    const StripeFrame frame(23);
    double worst = 0;
    for (int round = 0; round < rounds; ++round) {
        const int convolve = round % 4 < 2 ? 120 : 2 * static_cast<int>(uniform(random, 1, 129));
        const MagnitudeKernel kernel(convolve, round % 2 == 0);
        std::vector<Star> stars;
        for (int i = 0; i < 64; ++i) {
            const double off = log_uniform(random, 1e-4, 80);
            const double r = i % 8 < 6 ? uniform(random, 2, 50) : log_uniform(random, 0.01, 1000);
            const Star by_the_centre = {uniform(random, -off, off), uniform(random, -off, off), r};
            const Vec3 by_the_streams =
                frame.direction({180 + uniform(random, -off, off), uniform(random, 0, off)});
            stars.push_back(i % 3 == 0 ? by_the_centre : star_at(by_the_streams, r));
        }
        const Catalogue catalogue = lone_stars(stars, frame, kernel);
        for (int draw = 0; draw < 4; ++draw) {
            Model model = {{.q = log_uniform(random, 0.02, 50), .r0 = log_uniform(random, 1e-3, 100)}, {}};
            if (draw % 2 == 1) {
                model.background.inner_power = uniform(random, -6, 6);
                model.background.outer_power = uniform(random, -12, 12);
            }
            for (int k = 0; k < 8; ++k) {
                model.streams.push_back(
                    {0, 180, log_uniform(random, 0.5, 200), uniform(random, 0, 6.3), uniform(random, 0, 6.3),
                     k == 0 ? log_uniform(random, 1e-12, 1e6) : log_uniform(random, 0.05, 50)});
            }
            const double error = worst_error(catalogue, SEP_GROUP, kernel, densities_of(model, {}, frame));
            ASSERT_LE(error, promised) << "round " << round << ", draw " << draw << ", convolve " << convolve;
            worst = std::max(worst, error);
        }
    }
    std::cout << "The worst relative error is " << worst << ".\n";
}

TEST(StarRules, GiveThePlainSumForAnyModel) { expect_the_plain_sum(40); }

TEST(StarRules, DISABLED_GiveThePlainSumForManyModels) { expect_the_plain_sum(4000); }

TEST(StarRules, GiveThePlainSumInMixedGroups) {
    const Survey survey = coarse_survey();
    const StripeFrame frame(survey.wedge);
    const MagnitudeKernel kernel(survey.convolve, true);
    const Catalogue catalogue =
        make_catalogue(scattered_stars(survey, 300), frame, kernel, *quick_engine().threads);
    Random random(4);
    Model model = random_model(random, survey.areas[0], limits::streams);
    for (Stream& stream : model.streams) stream.sigma = log_uniform(random, 0.1, 25);
    model.background.inner_power = 2;
    for (const bool broken : {false, true})
        EXPECT_LE(worst_error(catalogue, 1, kernel, densities_of(model, {.broken_power_law = broken}, frame)),
                  promised);
}

TEST(StarRules, GiveThePlainSumWhereTheBoundsOverflow) {
    const StripeFrame frame(23);
    const MagnitudeKernel kernel(120, false);
    const std::vector<Star> stars = {{0, 0, 8.5},  {0, 90, 10},   {180, 0, 1e-300}, {0, 0, 1e100},
                                     {140, 84, 5}, {140, 84, 40}, {90, 0, 8.5},     {0, 1e-9, 17}};
    const Catalogue catalogue = lone_stars(stars, frame, kernel);
    for (const double size : {1e-300, 1e-150, 1e-20, 1e20, 1e150, 1e300}) {
        const Model model = {{.q = size},
                             {{0, 190, 20, 0, 0, size}, {0, 190, size, 1, 2, 3}, {0, 190, 0, 0, 0, size}}};
        const std::vector<SepDensity> densities = densities_of(model, {}, frame);
        EXPECT_LE(worst_error(catalogue, SEP_GROUP, kernel, densities), promised) << size;
    }
}

TEST(StarRules, HaveTheKernelsWeightForEveryConvolve) {
    for (int convolve = 2; convolve <= limits::convolve; convolve += 2) {
        const KernelRules kernel = kernel_rules(MagnitudeKernel(convolve, true));
        for (const SepSide& side : kernel.rules.sides) {
            for (ss_u32 points = 1; points <= side.count; points += 2) {
                const SepRule rule = sep_rule(SEP_STREAM, nullptr, &side, points);
                double weight = 0;
                for (ss_u32 j = 0; j < rule.count; ++j) weight += kernel.points.at(rule.first + j).weight;
                ASSERT_NEAR(std::log2(weight), side.log_weight, 1e-13) << convolve << ", " << points;
            }
        }
    }
}

TEST(StarRules, AreShortWhereADensityIsSmoothAndEmptyWhereItVanishes) {
    const StripeFrame frame(82);
    const KernelRules kernel = kernel_rules(MagnitudeKernel(120, true));
    const Model model = {{.q = 0.6}, {{0, 380, 20, 1, 2, 20}, {0, 200, 20, 1, 2, 0.1}}};
    const std::vector<SepDensity> densities = densities_of(model, {}, frame);
    const auto points = [&](std::size_t row) {
        const SepDensity& density = densities[row];
        const auto kind = static_cast<int>(density.kind);
        const SepLine line = sep_star_line(kind, &density, frame.direction({380, 0}), 20);
        ss_u32 count = 0;
        for (int side = 0; side < SEP_SIDES; ++side) {
            const double demand = sep_demand(kind, &kernel.rules, side, line);
            count += sep_rule(kind, &density, &kernel.rules.sides[side], demand).count;
        }
        return count;
    };
    EXPECT_LE(points(SEP_HALO_ROW), 32);
    EXPECT_EQ(points(SEP_DISK_ROW), 120);
    EXPECT_LE(points(SEP_FIRST_STREAM_ROW), 22);
    EXPECT_EQ(points(SEP_FIRST_STREAM_ROW + 1), 0);
}

TEST(StarRules, LeaveTheMembershipsInTheFilesOrder) {
    std::vector<Star> stars = scattered_stars(coarse_survey(), 300);
    const std::vector<double> shares =
        Stripe(coarse_survey(), stars, {}, quick_engine()).memberships(one_stream_model());
    for (const std::size_t i : {0, 1, 150, 299}) {
        Stripe alone(coarse_survey(), {stars[i]}, {}, quick_engine());
        EXPECT_NEAR(alone.memberships(one_stream_model())[1] / shares[2 * i + 1], 1, 4 * promised);
    }
}

}  // namespace
}  // namespace starstream::separation
