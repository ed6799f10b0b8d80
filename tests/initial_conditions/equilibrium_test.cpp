#include <gtest/gtest.h>

#include <algorithm>

#include "nbody/initial_conditions/generators.hpp"
#include "nbody/stepping/stepper.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

constexpr Dwarf plummer_stars = {DwarfKind::plummer, 12, 0.2};
constexpr Dwarf plummer_halo = {DwarfKind::plummer, 48, 0.8};

/// The stars' median distance from their median position.
double half_mass_radius(std::span<const Body> stars) {
    const auto median = [&](const auto& value_of) {
        std::vector<double> values;
        for (const Body& star : stars) values.push_back(value_of(star.position));
        std::ranges::sort(values);
        return values[values.size() / 2];
    };
    const Vec3 centre = {median([](Vec3 x) { return x.x; }), median([](Vec3 x) { return x.y; }),
                         median([](Vec3 x) { return x.z; })};
    return median([&](Vec3 x) { return length(x - centre); });
}

/// The stars' mean half-mass radius over the second half of 100 steps, over that at the start. The mean
/// makes up for having few bodies.
double growth(const DwarfModel& model, std::size_t count, double eps2, double timestep = 0.002) {
    const test::LogLines quiet;
    Context context;
    context.timestep = timestep;
    context.steps = 100;
    context.softening = {{eps2}};
    context.theta = 1;
    Random random(1);
    std::vector<Body> bodies = mixed_dwarf({count}, model, random);
    const std::span<const Body> stars = std::span(bodies).first(model.star_count);
    const double start = half_mass_radius(stars);

    const cl_util::Engine engine = {std::make_shared<ThreadPool>(2), best_simd(), nullptr, "CPU"};
    Stepper stepper(engine);
    const Stepper::Member member = stepper.add({context, {}, 0, bodies, 0});
    stepper.advance(50);
    double sum = 0;
    for (int sample = 0; sample < 10; ++sample) {
        stepper.advance(5);
        stepper.read(member, bodies);
        sum += half_mass_radius(stars);
    }
    return sum / 10 / start;
}

TEST(LoneDwarf, KeepsItsSizeUnlessItHasTheOriginalsSpeeds) {
    constexpr double eps2 = 0.066 * 0.066;
    EXPECT_NEAR(growth({plummer_stars, plummer_halo, 6000, Softening{{eps2}}}, 12000, eps2), 1, 0.03);
    EXPECT_GT(growth({plummer_stars, plummer_halo, 6000}, 12000, eps2), 1.1);
}

TEST(LoneDwarf, KeepsItsSizeWithFewBodiesAndHeavySoftening) {
    constexpr double eps2 = 0.144 * 0.144;
    EXPECT_NEAR(growth({plummer_stars, plummer_halo, 1000, Softening{{eps2}}}, 2000, eps2), 1, 0.05);
}

TEST(LoneDwarf, AFlatCoreWithNoIsotropicEquilibriumKeepsItsSize) {
    constexpr double eps2 = 0.05 * 0.05;
    DwarfModel model = {
        {DwarfKind::cored, 40, 1.5, 3, 10, 0, 3}, {DwarfKind::plummer, 0, 1}, 8000, Softening{{eps2}}};
    model.level = 97;
    EXPECT_NEAR(growth(model, 8000, eps2, 0.03), 1, 0.02);
    model.softening.reset();
    EXPECT_LT(growth(model, 8000, eps2, 0.03), 0.95);
}

TEST(LoneDwarf, KingAndEinastoSpheresKeepTheirSizes) {
    constexpr double eps2 = 0.03 * 0.03;
    for (const Dwarf& sphere : {Dwarf{.kind = DwarfKind::king, .mass = 12, .scale_length = 2, .w0 = 5},
                                Dwarf{.kind = DwarfKind::einasto, .mass = 12, .scale_length = 0.4, .n = 2}}) {
        const DwarfModel model = {sphere, {DwarfKind::plummer, 0, 1}, 6000, Softening{{eps2}}, {}, 97};
        EXPECT_NEAR(growth(model, 6000, eps2), 1, 0.03) << name_of(sphere.kind);
    }
}

}  // namespace
}  // namespace starstream::nbody
