#include "nbody/initial_conditions/distribution.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "tests/initial_conditions/dwarfs.hpp"

namespace starstream::nbody {
namespace {

using std::numbers::pi;

std::vector<Profile> profiles_of(const Dwarf& halo, const DwarfOptions& options = {},
                                 Level level = oldest_level) {
    const Sampling sampling = {
        .level = level, .scale_sum = 1, .taper = options.taper, .smooth_core = options.smooth_core};
    return {{stars, sampling}, {halo, sampling}};
}

std::vector<WellNode> well_of(std::span<const Profile> profiles, double eps2) {
    return potential_well(profiles, std::vector(profiles.size(), eps2));
}

/// Interpolates what `value` gives at each node.
double at_radius(const std::vector<WellNode>& well, double r,
                 const std::function<double(std::size_t)>& value) {
    const auto i =
        static_cast<std::size_t>(std::ranges::upper_bound(well, r, {}, &WellNode::radius) - well.begin());
    return std::lerp(value(i - 1), value(i),
                     (r - well[i - 1].radius) / (well[i].radius - well[i - 1].radius));
}

TEST(Eddington, GivesPlummersDistributionFunction) {
    const std::vector<Profile> lone = {{stars, {.scale_sum = 1}}};
    const std::vector<WellNode> well = well_of(lone, 0);
    const std::vector<double> f = eddington(lone[0], well);
    for (std::size_t i = 0; well[i].radius < 2000; ++i) {
        const double psi = 12 / std::hypot(well[i].radius, 0.2);
        ASSERT_NEAR(well[i].psi, psi, 1e-8 * psi);
        const double expected =
            24 * std::numbers::sqrt2 / (7 * pi * pi * pi) * 0.04 * std::pow(12, -4) * std::pow(psi, 3.5);
        ASSERT_NEAR(f[i], expected, 5e-4 * expected) << well[i].radius;
    }
}

TEST(Eddington, AgreesWithDirectQuadratureForEachHalo) {
    // psi at 0.5 kpc, then f of the stars and of the halo at the psi of 0.1, 0.5 and 2 kpc, from the
    // closed forms of each profile by a 48-point Gauss-Legendre rule.
    constexpr std::array<std::array<double, 7>, 4> expected = {{
        {73.163339, 3.082447e-1, 7.342617e-3, 1.833322e-5, -1.169950e-3, 3.624808e-3, 6.530089e-4},
        {67.828138, 2.239984e-1, 8.945132e-3, 2.974320e-5, 9.782212e-2, 3.812336e-3, 6.586623e-4},
        {59.206518, 1.643739e-1, 7.108777e-3, 3.003858e-5, 1.472658e-1, 5.176044e-3, 5.736500e-4},
        {64.580106, 3.321612e-1, 1.196443e-2, 3.182079e-5, 9.720790e-5, 1.591290e-3, 7.559738e-4},
    }};
    for (std::size_t h = 0; h < halos.size(); ++h) {
        const std::vector<Profile> profiles = profiles_of(halos[h]);
        const std::vector<WellNode> well = well_of(profiles, 0);
        EXPECT_NEAR(at_radius(well, 0.5, [&](std::size_t i) { return well[i].psi; }), expected[h][0], 1e-3);
        std::size_t column = 1;
        for (const Profile& profile : profiles) {
            const std::vector<double> f = eddington(profile, well);
            for (const double r : {0.1, 0.5, 2.0}) {
                const double wanted = expected[h][column++];
                EXPECT_NEAR(at_radius(well, r, [&](std::size_t i) { return f[i]; }), wanted,
                            1e-3 * std::abs(wanted))
                    << "halo " << h << " at " << r;
            }
        }
    }
}

TEST(Eddington, TakesTheTaperedDensityAndPotential) {
    // As above, with f at 0.5, 2 and 8 kpc.
    constexpr std::array<std::array<double, 7>, 2> expected = {{
        {62.531886, 8.94513e-3, 2.97432e-5, 7.63286e-8, 3.81230e-3, 6.58280e-4, 6.96811e-5},
        {56.665817, 1.21547e-2, 3.38616e-5, 8.09597e-8, 1.51351e-3, 7.53248e-4, 7.39124e-5},
    }};
    for (std::size_t h = 0; h < expected.size(); ++h) {
        const std::vector<Profile> profiles = profiles_of(h == 0 ? tapered_nfw : tapered_core, {}, 96);
        const std::vector<WellNode> well = well_of(profiles, 0);
        EXPECT_NEAR(at_radius(well, 0.5, [&](std::size_t i) { return well[i].psi; }), expected[h][0], 1e-3);
        std::size_t column = 1;
        for (const Profile& profile : profiles) {
            const std::vector<double> f = eddington(profile, well);
            for (const double r : {0.5, 2.0, 8.0}) {
                const double wanted = expected[h][column++];
                EXPECT_NEAR(at_radius(well, r, [&](std::size_t i) { return f[i]; }), wanted, 2e-3 * wanted)
                    << h << " at " << r;
            }
        }
    }
}

TEST(Eddington, GivesKingsLoweredMaxwellian) {
    constexpr double w0 = 6;
    const std::vector<Profile> lone = {
        {{.kind = DwarfKind::king, .mass = 12, .scale_length = 2, .w0 = w0}, {}}};
    const std::vector<WellNode> well = well_of(lone, 0);
    const std::vector<double> f = eddington(lone[0], well);
    const double sigma2 = 4 * pi * lone[0].density(0).value * std::pow(lone[0].shape().core_radius(), 2) / 9;
    EXPECT_NEAR(well[0].psi, sigma2 * w0 + 6, 1e-6 * well[0].psi);
    for (std::size_t i = 0; well[i].radius < 1.5; ++i)
        ASSERT_NEAR(f[i] / f[0] * std::expm1(w0) / std::expm1((well[i].psi - 6) / sigma2), 1, 5e-3)
            << well[i].radius;
}

TEST(Profile, DerivativesAreThoseOfTheDensity) {
    constexpr Dwarf king = {.kind = DwarfKind::king, .mass = 12, .scale_length = 30, .w0 = 7};
    for (const Dwarf& halo :
         {halos[0], halos[1], halos[2], halos[3], tapered_nfw, tapered_core, einasto, king}) {
        for (const bool cured : {false, true}) {
            const Profile profile(halo, {.scale_sum = 1, .taper = cured, .smooth_core = cured});
            for (const double r : {0.01, 0.3, 0.65, 1.5, 4.0, 20.0}) {
                const double h = 1e-5 * r;
                const auto [value, slope, curvature] = profile.density(r);
                const Curve below = profile.density(r - h);
                const Curve above = profile.density(r + h);
                EXPECT_NEAR((above.value - below.value) / (2 * h), slope, 1e-6 * std::abs(slope));
                EXPECT_NEAR((above.slope - below.slope) / (2 * h), curvature, 1e-6 * std::abs(curvature));
            }
        }
    }
}

TEST(Profile, BodiesCarryTheTotalOrTheMassWithinFiveR200) {
    EXPECT_EQ(profiles_of(halos[2])[1].body_mass(), 48);
    EXPECT_NEAR(profiles_of(halos[1])[1].bound(), 5 * 4.38597002981, 1e-10);
    EXPECT_NEAR(profiles_of(halos[1])[1].body_mass(), 111.726643137543, 1e-10);
    EXPECT_NEAR(profiles_of(halos[3])[1].body_mass(), 115.931392619719, 1e-10);
    for (const Dwarf& halo : halos) {
        const std::vector<Profile> tapered = profiles_of(halo, all_options);
        EXPECT_NEAR(enclosed_masses(tapered[1], well_of(tapered, 0)).back(), tapered[1].body_mass(), 1e-5);
    }
}

TEST(Well, SoftenedPullIsTheSumOverShellsAndAngles) {
    const std::vector<Profile> lone = {{stars, {.scale_sum = 1}}};
    const std::vector<WellNode> well = well_of(lone, production_eps2);
    for (const double r : {0.01, 0.1, 0.25}) {
        // Shells about the point itself, on which the softened kernel is constant.
        double pull = 0;
        for (int i = 0; i < 400; ++i) {
            const double d = std::exp(-9 + i * 0.04);
            for (int j = 0; j < 100; ++j) {
                const double cosine = (j + 0.5) / 50 - 1;
                const double density = lone[0].density(std::sqrt(r * r + d * d - 2 * r * d * cosine)).value;
                pull += 2 * pi * 0.04 / 50 * std::pow(d, 4) * std::pow(d * d + production_eps2, -1.5) *
                        cosine * density;
            }
        }
        EXPECT_NEAR(at_radius(well, r, [&](std::size_t i) { return well[i].pull; }), pull, 1e-3 * pull);
    }
}

/// <v^2> of the draws at a quantile of the radius, over that of Jeans's equation.
double against_jeans(const Profile& profile, const std::vector<WellNode>& well,
                     const Distribution& distribution, double quantile) {
    constexpr int draws = 4000;
    double squares = 0;
    for (int i = 0; i < draws; ++i)
        squares += std::pow(distribution.at(quantile, (i + 0.5) / draws).speed, 2);
    std::vector<double> dispersion2(well.size());
    double pressure = 0;
    for (std::size_t i = well.size() - 1; i-- > 0;) {
        pressure += well[i].drop * profile.density(std::sqrt(well[i].radius * well[i + 1].radius)).value;
        dispersion2[i] = pressure / profile.density(well[i].radius).value;
    }
    const double r = distribution.at(quantile, 0).radius;
    return squares / draws / (3 * at_radius(well, r, [&](std::size_t i) { return dispersion2[i]; }));
}

TEST(Distribution, CuredSpeedsSolveJeansEquation) {
    for (const Dwarf& halo : halos) {
        const std::vector<Profile> profiles = profiles_of(halo, all_options);
        const std::vector<WellNode> well = well_of(profiles, production_eps2);
        for (const Profile& profile : profiles) {
            SCOPED_TRACE(testing::Message()
                         << "halo " << static_cast<int>(halo.kind) << ", mass " << profile.body_mass());
            const Distribution distribution(profile, well, Velocities::steady);
            EXPECT_LT(distribution.negative_share(), 1e-3);
            for (const double quantile : {0.02, 0.1, 0.5, 0.9, 0.99}) {
                EXPECT_NEAR(against_jeans(profile, well, distribution, quantile), 1, 0.005) << quantile;
            }
        }
    }
}

TEST(Distribution, AKinkCoolsTheOriginalsCoreAndHasItsOwnTermOtherwise) {
    const auto central = [](const Dwarf& halo, Velocities velocities) {
        const std::vector<Profile> profiles = profiles_of(halo);
        const std::vector<WellNode> well = well_of(profiles, 0);
        return against_jeans(profiles[1], well, {profiles[1], well, velocities}, 1e-6);
    };
    EXPECT_NEAR(central(halos[3], Velocities::original), 0.82, 0.01);
    // The slope of this density flattens at r1, so the term is positive and isotropy remains possible.
    constexpr Dwarf steep_core = {DwarfKind::cored, 48, 0.8, 0.1, 0.02};
    EXPECT_NEAR(central(steep_core, Velocities::steady), 1, 0.01);
}

TEST(Distribution, WithoutAnIsotropicEquilibriumTheFittedOneSolvesJeansEquation) {
    constexpr Dwarf flat_core = {DwarfKind::cored, 400, 1.5, 1.8, 4.3, 0, 6};
    constexpr Dwarf wide_plummer = {DwarfKind::plummer, 12, 1.8};
    for (const Dwarf& halo : {halos[3], flat_core, wide_plummer}) {
        const std::vector<Profile> profiles = profiles_of(halo, {}, 96);
        const std::vector<WellNode> well = well_of(profiles, 1e-5);
        const Distribution distribution(profiles[1], well, Velocities::steady);
        const std::optional<Anisotropy>& anisotropy = distribution.anisotropy();
        if (!anisotropy) FAIL() << halo.mass;
        EXPECT_LT(anisotropy->misfit(), 0.005);

        // Jeans's equation times 4 pi r^3, integrated out to a radius R: there 4 pi R^3 rho <v_r^2> is the
        // sum of v^2 - r g over the mass within.
        const auto mean_squares = [&](double quantile) {
            constexpr int draws = 2000;
            std::array<double, 2> sums{};
            for (int i = 0; i < draws; ++i) {
                const Motion motion = distribution.at(quantile, (i + 0.5) / draws);
                sums[0] += std::pow(motion.speed, 2) / draws;
                sums[1] +=
                    std::pow(motion.speed * anisotropy->cosine(motion, std::fmod(i * std::numbers::phi, 1)),
                             2) /
                    draws;
            }
            return sums;
        };
        for (const double share : {0.002, 0.02, 0.1, 0.5}) {
            double surplus = 0;
            for (int i = 0; i < 40; ++i) {
                const double u = (i + 0.5) / 40;
                const double quantile = share * u * u * u;
                const double r = distribution.at(quantile, 0).radius;
                const double pull = at_radius(well, r, [&](std::size_t n) { return well[n].pull; });
                surplus +=
                    (mean_squares(quantile)[0] - r * pull) * profiles[1].body_mass() * share * 3 * u * u / 40;
            }
            const double r = distribution.at(share, 0).radius;
            EXPECT_NEAR(
                surplus / (4 * pi * r * r * r * profiles[1].density(r).value * mean_squares(share)[1]), 1,
                0.02)
                << "mass " << halo.mass << ", share " << share;
        }
    }
}

TEST(Distribution, SpeedsDeepInACuspSolveJeansEquation) {
    const std::vector<Profile> lone = {{halos[2], {.scale_sum = 1}}};
    const std::vector<WellNode> well = well_of(lone, 0);
    const Distribution distribution(lone[0], well, Velocities::original);
    for (const double quantile : {1e-6, 1e-4, 1e-2})
        EXPECT_NEAR(against_jeans(lone[0], well, distribution, quantile), 1, 0.01);
}

TEST(Distribution, RadiiInvertTheEnclosedMassUpToTheBound) {
    const std::vector<Profile> profiles = profiles_of(halos[2]);
    const Distribution distribution(profiles[1], well_of(profiles, 0), Velocities::original);
    for (const double quantile : {1e-6, 0.1, 0.5, 0.9, 1 - 0x1p-53}) {
        const double root = std::sqrt(quantile) * 50 / 50.8;
        EXPECT_NEAR(distribution.at(quantile, 0.5).radius * (1 - root) / (0.8 * root), 1, 1e-4);
    }
}

}  // namespace
}  // namespace starstream::nbody
