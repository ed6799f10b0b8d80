#include "nbody/initial_conditions/density.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "common/error.hpp"
#include "common/random.hpp"
#include "nbody/initial_conditions/gamma.hpp"
#include "nbody/initial_conditions/profile.hpp"
#include "nbody/initial_conditions/scales.hpp"

namespace starstream::nbody {
namespace {

using std::numbers::pi;

constexpr Dwarf stars = {DwarfKind::plummer, 12, 0.2};
constexpr Dwarf hernquist = {DwarfKind::general_hernquist, 48, 0.8};
constexpr Dwarf massless = {DwarfKind::nfw, 0, 0.8};

Dwarf nfw(double rcut) { return {.kind = DwarfKind::nfw, .mass = 48, .scale_length = 0.8, .rcut = rcut}; }
Dwarf cored(double rcut) { return {DwarfKind::cored, 48, 0.8, 0.7, 0.6, 0, rcut}; }
Dwarf king(double w0) { return {.kind = DwarfKind::king, .mass = 12, .scale_length = 2, .w0 = w0}; }

double carried(const Dwarf& dwarf, Level level, double bound = 0) {
    return Profile(dwarf, {.level = level, .scale_sum = 1, .bound = bound}).body_mass();
}

auto refused(const char* words) { return testing::ThrowsMessage<InputError>(testing::HasSubstr(words)); }

TEST(Gamma, AgreesWithClosedFormsAndInvertsItself) {
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        const double s = 0.3 + 60 * random.open_open();
        const double x = 100 * std::pow(random.open_open(), 4);
        const double share = random.open_open();
        EXPECT_NEAR(std::exp(log_gamma(s)) / std::tgamma(s), 1, 1e-12) << s;
        EXPECT_NEAR(gamma_share(0.5, x), std::erf(std::sqrt(x)), 1e-13) << x;
        EXPECT_NEAR(gamma_share(3, x), 1 - std::exp(-x) * (1 + x + x * x / 2), 1e-13) << x;
        EXPECT_NEAR(gamma_share(s, gamma_quantile(s, share)), share, 1e-12) << s;
    }
}

TEST(Einasto, HoldsHalfItsMassWithinItsScaleAndNearlyAllWithinItsBound) {
    for (const double n : {0.1, 0.5, 1.0, 2.5, 6.0, 20.0}) {
        const Dwarf dwarf = {.kind = DwarfKind::einasto, .mass = 48, .scale_length = 0.8, .n = n};
        EXPECT_NEAR(Density(dwarf, 97).mass_within(0.8), 24, 1e-8) << n;
        EXPECT_NEAR(carried(dwarf, 93), 0.999 * 48, 1e-8) << n;
    }
    // With n = 1 the density is exponential, and 2.674... is the median of a gamma distribution of shape 3.
    const double h = 0.8 / 2.6740603137235603;
    const Density exponential({.kind = DwarfKind::einasto, .mass = 48, .scale_length = 0.8, .n = 1}, 97);
    EXPECT_NEAR(exponential.at(0.5).value, 48 / (8 * pi * h * h * h) * std::exp(-0.5 / h), 1e-11);
}

TEST(King, HasTheKnownConcentrationsAndEndsWithAllItsMass) {
    // log10 of the tidal radius over the core radius.
    for (const auto& [w0, concentration] : {std::pair{3.0, 0.672}, {6.0, 1.255}, {9.0, 2.119}, {12.0, 2.739}})
        EXPECT_NEAR(std::log10(2 / Density(king(w0), 96).core_radius()), concentration, 1e-3) << w0;
    for (const double w0 : {1e-6, 0.1, 5.0, 14.0, 30.0}) {
        const Density density(king(w0), 96);
        EXPECT_NEAR(density.mass_within(2 - 1e-12), 12, 1e-6) << w0;
        EXPECT_EQ(density.at(2.001).value, 0);
        EXPECT_EQ(carried(king(w0), 97, 5), 12);
    }
}

TEST(Taper, ContinuesTheDensityAndItsSlope) {
    for (const Dwarf& dwarf : {nfw(4.5), cored(4.5)}) {
        const Density density(dwarf, 96);
        const Curve inside = density.at(4.5);
        const Curve outside = density.at(4.5 + 1e-12);
        EXPECT_NEAR(outside.value / inside.value, 1, 1e-11);
        EXPECT_NEAR(outside.slope / inside.slope, 1, 1e-11);
    }
    EXPECT_THAT([] { validate(cored(0.5)); }, refused("'rcut' must be 0 or at least 'r1'"));
    EXPECT_THAT([] { validate(nfw(-1)); }, refused("'rcut'"));
}

TEST(CarriedMass, FollowsTheLevelAndTheBound) {
    EXPECT_NEAR(carried(cored(0), 93), 115.931392619719, 1e-10);
    EXPECT_NEAR(carried(cored(0), 94), 108.755587085825, 1e-10);
    EXPECT_NEAR(carried(nfw(4.5), 96), 71.6501735851, 1e-9);
    EXPECT_NEAR(carried(cored(4.5), 96), 68.6791175334, 1e-9);
    EXPECT_EQ(carried(hernquist, 96), 48);
    EXPECT_NEAR(carried(hernquist, 97), 0.99 * 48, 1e-11);
    EXPECT_NEAR(carried(stars, 97), 0.999 * 12, 1e-11);
    EXPECT_NEAR(carried(hernquist, 93, 0.8), 12, 1e-11);

    const double x = 4.5 / 0.8;
    EXPECT_NEAR(Profile(nfw(4.5), {.level = 97}).bound(),
                4.5 + 1.35 * std::log(1e7 / (x * (1 + x) * (1 + x))), 1e-12);
    EXPECT_THAT([] { (void)carried(nfw(1000), 97); }, refused("'rcut'"));
    EXPECT_NEAR(carried(nfw(1000), 97, 4.38597002981), 48, 1e-8);
}

TEST(DwarfScales, AgreeWithTheClosedFormsOfTwoSpheres) {
    const auto in_stars = [](double r) { return 12 * std::pow(r / std::hypot(r, 0.2), 3); };
    const auto in_halo = [](double r) { return 48 * std::pow(r / (r + 0.8), 2); };
    const double h = (1 + std::numbers::sqrt2) * 0.8;
    const double star_spacing = 2 * 0.2 * std::cbrt(std::pow(1.01, 2.5) / 100);
    const double halo_spacing = 2 * 0.8 * std::cbrt(1.5 * 0.1 * std::pow(1.1, 3) / 300);
    const double star_radius = 2 * 0.12 * 0.52 / (in_stars(0.52) + in_halo(0.26));
    const double halo_radius = 2 * 0.16 * 2 * h / (in_halo(2 * h) + in_stars(h));
    const auto [light, cross, dark] = dwarf_softenings(stars, hernquist, 100.9, 400.9, 96);
    EXPECT_NEAR(light, star_spacing * star_radius, 1e-14);
    EXPECT_NEAR(cross, star_spacing * halo_radius, 1e-14);
    EXPECT_NEAR(dark, halo_spacing * halo_radius, 1e-14);
    EXPECT_NEAR(dwarf_timestep(stars, hernquist, 97), plummer_timestep(12 + in_halo(0.2), 0.2), 1e-16);

    EXPECT_EQ(dwarf_softening(nfw(0), 50, 94), dwarf_softenings(massless, nfw(0), 0, 50, 96)[1]);
    EXPECT_EQ(dwarf_timestep(massless, stars, 97), plummer_timestep(12, 0.2));
}

TEST(DwarfScales, RefuseWhatHasNoMassOrNoBodies) {
    EXPECT_THAT([] { (void)dwarf_softening(stars, 0.9, 94); }, refused("calculateEps2Dwarf"));
    EXPECT_THAT([] { (void)dwarf_softenings(stars, massless, 5, 10, 97); }, refused("calculateEps2Dwarf"));
    EXPECT_THAT([] { (void)dwarf_softenings(stars, hernquist, 11, 10, 97); }, refused("star count"));
    EXPECT_THAT([] { (void)dwarf_timestep(hernquist, massless, 97); }, refused("calculateTimestep"));
}

}  // namespace
}  // namespace starstream::nbody
