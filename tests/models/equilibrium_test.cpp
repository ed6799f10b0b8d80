#include <gtest/gtest.h>

#include <algorithm>

#include "nbody/models/generators.hpp"
#include "nbody/stepping/stepper.hpp"

namespace starstream::nbody {
namespace {

/// The median distance of the stars from the origin, where a mirrored dwarf stays.
double half_mass_radius(std::span<const Body> stars) {
    std::vector<double> radii;
    for (const Body& star : stars) radii.push_back(length(star.position));
    std::ranges::sort(radii);
    return radii[radii.size() / 2];
}

/// The stars' mean half-mass radius from 0.1 to 0.2 Gyr, over that at the start. The mean makes up for
/// having fewer bodies than the production dwarf, whose softening this has.
double growth(bool cured) {
    constexpr std::size_t stars = 6000;
    Context context;
    context.timestep = 0.002;
    context.steps = 100;
    context.softening = {{0.066 * 0.066}};
    context.theta = 1;
    const Cures cures = {.eps2 = cured ? context.softening.least() : 0, .mirrored = true, .taper = cured};
    Random random(1);
    std::vector<Body> bodies = mixed_dwarf(
        {2 * stars}, {{DwarfKind::plummer, 12, 0.2}, {DwarfKind::plummer, 48, 0.8}, stars, cures}, random);
    const double start = half_mass_radius(std::span(bodies).first(stars));

    const cl_util::Engine engine = {std::make_shared<ThreadPool>(2), best_simd(), nullptr, "CPU"};
    const auto stepper = make_stepper(engine, context, {}, 0, bodies, 0);
    stepper->advance(50);
    double sum = 0;
    for (int sample = 0; sample < 10; ++sample) {
        stepper->advance(5);
        stepper->read(bodies);
        sum += half_mass_radius(std::span(bodies).first(stars));
    }
    return sum / 10 / start;
}

TEST(LoneDwarf, KeepsItsSizeWithTheCures) { EXPECT_NEAR(growth(true), 1, 0.03); }

TEST(LoneDwarf, ExpandsWithTheOriginalsSpeeds) { EXPECT_GT(growth(false), 1.1); }

}  // namespace
}  // namespace starstream::nbody
