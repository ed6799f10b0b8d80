#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "nbody/initial_conditions/virial.hpp"
#include "tests/initial_conditions/dwarfs.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::vector<Body> generate(const DwarfModel& model, std::size_t count, ThreadPool* threads = nullptr) {
    Random random(7);
    return mixed_dwarf({count, {10, -20, 30}, {-40, 50, 60}}, model, random, threads);
}

TEST(MixedDwarf, HasStarsThenHaloEachCentredOnItsPlace) {
    for (const bool mirrored : {false, true}) {
        const std::vector<Body> bodies = generate({stars, halos[0], 301, {}, {.mirrored = mirrored}}, 1001);
        ASSERT_EQ(bodies.size(), 1001);
        std::array<Body, 2> sums{};
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const Body& body = bodies[i];
            ASSERT_EQ(body.id, i + 1);
            ASSERT_EQ(body.dark(), i >= 301);
            ASSERT_EQ(body.mass, body.dark() ? 48.0 / 700 : 12.0 / 301);
            sums[body.dark() ? 1 : 0].position += body.position - Vec3{10, -20, 30};
            sums[body.dark() ? 1 : 0].velocity += body.velocity - Vec3{-40, 50, 60};
        }
        for (const Body& sum : sums) EXPECT_LT(length(sum.position) + length(sum.velocity), 1e-10);
        EXPECT_EQ(length(bodies[0].position + bodies[150].position - Vec3{20, -40, 60}) < 1e-13, mirrored);
    }
}

TEST(MixedDwarf, ThreadsChangeNoBit) {
    const DwarfModel model = {stars, halos[0], 9000, {}};
    const std::vector<Body> expected = generate(model, 20001);
    ThreadPool threads(3);
    EXPECT_TRUE(std::ranges::equal(
        generate(model, 20001, &threads), expected,
        [](const Body& a, const Body& b) { return a.position == b.position && a.velocity == b.velocity; }));
}

TEST(MixedDwarf, CuresBringTheSoftenedVirialRatioToOne) {
    const test::LogLines log;
    EXPECT_NEAR(
        virial_ratios(generate({stars, halos[0], 20000, {}}, 40000), {{production_eps2}}).stars.value_or(0),
        1.13, 0.03);
    for (const Dwarf& halo : halos) {
        const VirialRatios cured =
            virial_ratios(generate({stars, halo, 40000, Softening{{production_eps2}}, all_options}, 80000),
                          {{production_eps2}});
        EXPECT_NEAR(cured.all.value_or(0), 1, 0.02);
        EXPECT_NEAR(cured.stars.value_or(0), 1, 0.02);
    }
}

TEST(MixedDwarf, EachComponentSuitsTheWellThatItFeels) {
    const test::LogLines log;
    for (const Softening& softening :
         {Softening{{1e-5, 0.5, 1e-3}}, Softening{{0.3, 1e-4, 1e-4, 0.04}, {-1, 1}}}) {
        const VirialRatios ratios =
            virial_ratios(generate({stars, halos[0], 30000, softening}, 60000), softening);
        EXPECT_NEAR(ratios.all.value_or(0), 1, 0.025);
        EXPECT_NEAR(ratios.stars.value_or(0), 1, 0.025);
    }
}

TEST(MixedDwarf, CentringLeavesTheDensityPeakInPlace) {
    const test::LogLines log;
    const auto peak_offset = [](const std::optional<Softening>& softening) {
        Random random(5);
        Vec3 sum{};
        double count = 0;
        for (const Body& body :
             mixed_dwarf({1000}, {{DwarfKind::plummer, 0, 0.2}, halos[2], 0, softening}, random)) {
            if (length(body.position) > 2) continue;
            sum += body.position;
            ++count;
        }
        return length(sum) / count;
    };
    EXPECT_LT(peak_offset(Softening{}), 0.02);
    EXPECT_GT(peak_offset(std::nullopt), 0.05);
}

TEST(MixedDwarf, AComponentWithoutBodiesHeatsOnlyTheOriginalsSampling) {
    const test::LogLines log;
    const Softening softening = {{production_eps2}};
    EXPECT_NEAR(
        virial_ratios(generate({stars, halos[0], 20000, softening}, 20000), softening).all.value_or(0), 1,
        0.025);
    EXPECT_THAT(log.lines(), Contains(HasSubstr("comp2 has mass but no bodies, so it is left out")));
    EXPECT_GT(virial_ratios(generate({stars, halos[0], 20000}, 20000), softening).all.value_or(0), 1.5);
}

TEST(MixedDwarf, SaysWhatIsAmiss) {
    const auto messages = [](const DwarfModel& model) {
        const test::LogLines log;
        (void)generate(model, 10);
        return log.lines();
    };
    EXPECT_THAT(messages({stars, halos[0], 5, {}}), testing::IsEmpty());
    EXPECT_THAT(messages({stars, {DwarfKind::nfw, 0, 1}, 10, {}}), testing::IsEmpty());
    EXPECT_THAT(messages({stars, halos[0], 10, {}}), Contains(HasSubstr("comp2 has mass but no bodies")));
    EXPECT_THAT(messages({stars, halos[1], 5, {}}), Contains(HasSubstr("111.727")));
    EXPECT_THAT(messages({stars, {DwarfKind::plummer, 12, 1.8}, 5, {}}),
                Contains(HasSubstr("comp2 has no isotropic equilibrium")));
}

TEST(MixedDwarf, RefusesWhatCannotBeBuilt) {
    const auto expect_refusal = [](const DwarfModel& model, const char* words) {
        EXPECT_THAT([&] { (void)generate(model, 10); }, testing::ThrowsMessage<InputError>(HasSubstr(words)));
    };
    expect_refusal({stars, halos[0], 11, {}}, "'nbody_baryon'");
    expect_refusal({stars, halos[0], 5, Softening{{-1}}}, "'eps2'");
    expect_refusal({stars, {DwarfKind::plummer, 0, 1}, 5, {}}, "comp2 has 5 bodies but no mass");
    expect_refusal({{DwarfKind::plummer, -1, 1}, stars, 5, {}}, "comp1: 'mass'");
    expect_refusal({stars, {DwarfKind::cored, 1, 1, 1, 0}, 5, {}}, "comp2: 'rc'");
    expect_refusal({stars, {DwarfKind::einasto, 1, 1}, 5, {}}, "comp2: 'n'");
    expect_refusal({{.kind = DwarfKind::king, .mass = 1, .scale_length = 1, .w0 = 5}, stars, 5}, "king");
    expect_refusal({stars, einasto, 5}, "nbodyMinVersion");
    expect_refusal({stars, {DwarfKind::plummer, 1, 1e300}, 5, {}}, "limit");
}

TEST(MixedDwarf, AnyModelGivesFiniteBodiesOrARefusal) {
    const test::LogLines log;
    Random random(3);
    int built = 0;
    for (int trial = 0; trial < 32; ++trial) {
        const double decades = trial % 4 == 0 ? 300 : 2;
        const auto any = [&] { return std::pow(10, decades * (2 * random.open_open() - 1)); };
        const auto dwarf = [&] {
            Dwarf made{static_cast<DwarfKind>(5 * random.close_open()),
                       any(),
                       any(),
                       any(),
                       any(),
                       0.1 + 8 * random.open_open()};
            if (made.kind == DwarfKind::cored && trial % 2 == 0)
                made.rcut = made.r1 * (1 + 9 * random.open_open());
            return made;
        };
        const DwarfModel model = {dwarf(),
                                  dwarf(),
                                  50,
                                  trial % 3 == 0 ? std::optional(Softening{{any()}}) : std::nullopt,
                                  {false, trial % 2 == 1, trial % 5 < 2},
                                  93 + trial % 5};
        try {
            for (const Body& body : generate(model, 100)) {
                ASSERT_TRUE(is_finite(body.position) && is_finite(body.velocity) && body.mass > 0) << trial;
            }
            ++built;
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), HasSubstr("dwarf"));
        }
    }
    EXPECT_GE(built, 20);
}

}  // namespace
}  // namespace starstream::nbody
