#include <gmock/gmock.h>

#include <numbers>

#include "common/error.hpp"
#include "nbody/initial_conditions/generators.hpp"
#include "nbody/initial_conditions/scales.hpp"
#include "nbody/initial_conditions/virial.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

auto refused(const char* words) { return testing::ThrowsMessage<InputError>(HasSubstr(words)); }

TEST(PlummerSphere, StartsWithTheOriginalsBody) {
    Random random(1);
    const Body body = plummer_sphere({.count = 4, .dark = true}, 12, 0.2, random).front();
    EXPECT_LT(length(body.position - Vec3{0.009050270032511, 0.017754497533093, -0.111365200568795}), 2e-15);
    EXPECT_LT(length(body.velocity - Vec3{1.427222672930606, -2.370858279876800, -2.376419050472620}), 1e-14);
    EXPECT_EQ(body.mass, 3);
    EXPECT_EQ(body.id, 1);
    EXPECT_TRUE(body.dark());
}

TEST(PlummerSphere, IsInVirialEquilibriumWhereverItIs) {
    Random random(2);
    const std::vector<Body> bodies = plummer_sphere({50000, {30, 0, 0}, {0, 200, 0}}, 12, 0.2, random);
    EXPECT_NEAR(virial_ratios(bodies, {{1e-8}}).all.value_or(0), 1, 0.015);
}

TEST(Generators, NameTheKeyThatTheyRefuse) {
    const test::LogLines log;
    Random random(4);
    EXPECT_THAT([&] { (void)plummer_sphere({1}, -1, 1, random); }, refused("'mass'"));
    EXPECT_THAT([&] { (void)plummer_sphere({1}, 1, 0, random); }, refused("'scaleRadius'"));
    EXPECT_THAT([&] { (void)plummer_sphere({max_bodies + 1}, 1, 1, random); }, refused("'nbody'"));
    EXPECT_THAT(
        [&] {
            (void)plummer_sphere({1, {0, std::nan(""), 0}}, 1, 1, random);
        },
        refused("'position'"));
    EXPECT_THAT([&] { (void)isotropic_dwarf({1}, {}, random); }, refused("'scaleRadius1'"));
}

TEST(Virial, IsExactForAFewBodiesAndAbsentWithoutGravity) {
    // A circular orbit at a distance of 4, softened by 3.
    const double speed = std::sqrt(2 * 4.0 / 125);
    const std::vector<Body> pair = {{{7, 0, 0}, {0, speed, 0}, 1, 0, false},
                                    {{3, 0, 0}, {0, -speed, 0}, 1, 0, true}};
    EXPECT_NEAR(virial_ratios(pair, {{9}}).all.value_or(0), 1, 1e-15);
    EXPECT_NEAR(virial_ratios(pair, {{9}}).stars.value_or(0), 1, 1e-15);

    const test::LogLines log;
    report_virial_ratios(std::span(pair).first(1), {{9}});
    report_virial_ratios(std::vector<Body>(3), {{9}});
    report_virial_ratios(pair, Softening{});
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("2T/|W|: 0.512")));
}

TEST(Virial, SampleWeighsBodiesByTheirMass) {
    std::vector<Body> ring = {{.mass = 1000}};
    for (int i = 0; i < 100000; ++i) {
        const Vec3 outward = {std::cos(i), std::sin(i), 0};
        ring.push_back({10 * outward, 10 * cross({0, 0, 1}, outward), 1e-4});
    }
    EXPECT_NEAR(virial_ratios(ring, {{1e-2}}).all.value_or(0), 1, 0.03);
}

TEST(Scales, TimeSteps) {
    EXPECT_EQ(correct_timestep(1, 0.3), 0.25);
    EXPECT_NEAR(plummer_timestep(12, 0.2), 0.01 * std::sqrt(4 * pi * 0.008 / 36), 1e-18);
    EXPECT_NEAR(plummer_mass_sum(0.2, 0.8, 48), 48 * 0.008 / std::pow(0.68, 1.5), 1e-4);
    EXPECT_THAT([] { (void)plummer_mass_sum(1, 1, 1, 1e-300); }, refused("limit"));
    EXPECT_THAT([] { (void)plummer_mass_sum(1, 0, 1); }, refused("'biga'"));
}

TEST(Scales, Softening) {
    const double lone = 0.98 * std::pow(1000, -0.26) * 16 * 0.2 / (3 * pi);
    EXPECT_NEAR(std::sqrt(softening_squared(1000.9, 0.2, 1, 1, 0, false)), lone, 1e-9 * lone);
    EXPECT_NEAR(std::sqrt(softening_squared(1000, 0.2, 0.2, 3, 5, false)), lone, 3e-9 * lone);
    EXPECT_NEAR(std::sqrt(softening_squared(40000, 0.2, 0.8, 12, 48, false)), 0.066, 5e-4);
    EXPECT_NEAR(softening_squared(100, 1, 3, 1, 1, true), 4e-4, 1e-18);
    EXPECT_EQ(softening_squared(100, 1e-20, 1, 1, 0, true), 0x1p-52);
    EXPECT_THAT([] { (void)softening_squared(100, 0, 1, 1, 0, false); }, refused("radius"));
    EXPECT_THAT([] { (void)softening_squared(100, 1, 1, 0, 0, false); }, refused("mass"));
}

}  // namespace
}  // namespace starstream::nbody
