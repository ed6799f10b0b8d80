// Dwarfs, their softenings and their time steps, as scripts of each level see them.
#include <gmock/gmock.h>

#include "tests/support/scratch.hpp"
#include "tests/workunit/scripts.hpp"

namespace starstream::nbody::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Vec3 velocity(const std::string& change) {
    const starstream::test::LogLines quiet;
    return load(change).bodies.back().velocity;
}

TEST(DwarfSoftening, IsTheRunsWhereverTheDwarfIsBuilt) {
    const Vec3 expected = velocity("bodies = dwarf{ eps2 = 0.01 }");
    EXPECT_EQ(velocity("function makeBodies() return dwarf{} end"), expected);
    EXPECT_EQ(velocity("bodies = dwarf{}"), expected);
    EXPECT_EQ(velocity("function makeContext() bodies = dwarf{} return NBodyCtx.create(settings) end"),
              expected);
    EXPECT_NE(velocity("settings.eps2 = 0.02 bodies = dwarf{}"), expected);
}

TEST(DwarfSoftening, MayBeAnyTableThatTheContextTakes) {
    const Vec3 expected = velocity("bodies = dwarf{ eps2 = { 0.01, 0.02, 0.03 } }");
    const std::string square =
        "with(settings, { eps2 = { 0.03, 0.02, 0.02, 0.01 }, eps2_index = { -1, 1 }, eps2_size = 2 }) ";
    EXPECT_EQ(velocity(square + "function makeBodies(ctx) return dwarf{ eps2 = ctx.eps2 } end"), expected);
    EXPECT_EQ(velocity(square + "bodies = dwarf{ eps2 = settings.eps2 }"), expected);
    EXPECT_EQ(velocity(square + "bodies = dwarf{}"), expected);
    EXPECT_THAT(error_of("function makeBodies() return dwarf{ eps2 = { 1, 2 } } end"), HasSubstr("'eps2'"));
}

TEST(Levels, ChooseTheRuleOfCalculateEps2) {
    EXPECT_EQ(error_of(R"(
        local function rule(...) return calculateEps2(900, 0.2, 0.8, 12, 48, ...) end
        local old, new = rule(1), rule(0)
        assert(rule() == new and rule(true) == old and rule(false) == new)
        nbodyMinVersion = "1.94"
        assert(rule() == old and select("#", rule()) == 1)
        nbodyMinVersion = "1.96"
        assert(select(3, rule()) == old and select("#", calculateEps2(900, 0.2)) == 3)
        assert(rule(0) == new and select("#", rule(0)) == 1))"),
              "");
}

TEST(Levels, AllHaveTheNewerFunctionsAndKeys) {
    const starstream::test::LogLines quiet;
    EXPECT_EQ(error_of(R"(
        local stars, none = Dwarf.plummer{ mass = 12, scaleLength = 0.2 }, Dwarf.plummer{ mass = 0, scaleLength = 1 }
        assert(calculateTimestep(stars, none) == calculateTimestepPlummerTest(12, 0.2))
        assert(calculateTimestep(12, 0.2) == calculateTimestepPlummerTest(12, 0.2))
        assert(calculateEps2Dwarf(stars, 100) > 0 and select("#", calculateEps2Dwarf(stars, none, 9, 9)) == 3)
        local king = Dwarf.king{ mass = 12, scaleLength = 2, W0 = 5 }
        assert(king.type == "king" and king.W0 == 5 and dwarf{ comp1 = king, nbody_baryon = 10 }[1].mass == 1.2)
        assert(fabs(5 * dwarf{ samplingBounds = { 0.2, 0 } }[1].mass - 12 / sqrt(8)) < 1e-12)
        assert(haloModels.sphericalnfwerkal{ mass = 1, scaleLength = 1 }.type == "sphericalnfwerkal")
        assert(diskModels.exponential{ mass = 1, scaleLength = 1 }.type == "exponential")
        assert(fabs(kiloparsecToLightyear(lightyearToKiloparsec(7)) - 7) < 1e-14)
        with(settings, { samplingBounds = { 0, 3 }, useContBins = false, bleedInRange = 3 })
        assert(makeContext().bleedInRange == 3 and not makeContext().useContBins))"),
              "");
}

TEST(Levels, RefuseFaultyOrDroppedForms) {
    for (const std::string bounds : {"{ 1 }", "{ 1, -1 }", "{ 1, 1 / 0 }", "{ 1, 2, 3 }", "2"}) {
        EXPECT_THAT(error_of("dwarf{ samplingBounds = " + bounds + " }"), HasSubstr("'samplingBounds'"));
        EXPECT_THAT(error_of("settings.samplingBounds = " + bounds), HasSubstr("'samplingBounds'"));
    }
    EXPECT_THAT(error_of("settings.useContBins = true"),
                AllOf(HasSubstr("'useContBins'"), HasSubstr("1.84")));
    EXPECT_THAT(error_of("predefinedModels.nfw{}"), HasSubstr("Dwarf.nfw"));
    EXPECT_THAT(error_of("Dwarf.king{ mass = 1, scaleLength = 1, W0 = 0 }"), HasSubstr("'W0'"));
    EXPECT_THAT(error_of("Dwarf.plummer{ mass = 1, scaleLength = 1, rcut = 1 }"), HasSubstr("rcut"));
}

}  // namespace
}  // namespace starstream::nbody::test
