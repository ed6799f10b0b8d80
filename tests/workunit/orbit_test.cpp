// Reverse orbits, and the run's agreement with them.
#include <gmock/gmock.h>

#include "tests/support/scratch.hpp"
#include "tests/workunit/scripts.hpp"

namespace starstream::nbody::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// The last line that a set-up of 2,000 steps logs, which is about its tracer.
std::string tracer_line(const std::string& change) {
    const starstream::test::LogLines log;
    static_cast<void>(load("settings.timestep = 0.0005 " + change));
    return log.lines().empty() ? "" : log.lines().back();
}

double miss(const std::string& change) {
    const std::string line = tracer_line(change);
    EXPECT_THAT(line, testing::ContainsRegex(" ends [0-9.]+ kpc"));
    const std::string_view before = " ends ";
    return std::stod(line.substr(line.find(before) + before.size()));
}

TEST(Tracer, ReturnsToTodaysPositionWhateverTheOrbitsStep) {
    for (const char* parts : {"10", "20", "3.7", "1", "0.5"}) {
        for (const char* back : {"1", "0.8"}) {
            EXPECT_LT(miss(std::string("settings.LMC = true lmcOrbit{ coulomb_log = 2, tstop = ") + back +
                           ", dt = 0.0005 / " + parts + " }"),
                      0.2)
                << parts << ", " << back;
        }
    }
}

TEST(Tracer, ShowsAFieldThatIsNotTheOrbits) {
    const std::string plain = "start = reverseOrbit(makePotential(), V(10, 0, 20), V(0, 150, 0), 1, 5e-5) ";
    EXPECT_LT(miss(plain), 0.02);
    EXPECT_GT(miss(plain + "parts.disk.mass = 2e5"), 5);
    EXPECT_GT(miss("lmcOrbit{ dt = 5e-5 }"), 1);
    EXPECT_LT(miss(plain + "bodies[1].position = start lmcOrbit{ dt = 5e-5 }"), 0.02);
    EXPECT_THAT(tracer_line(plain + "settings.timeEvolve = 0.75"), HasSubstr("0.25 Gyr before today"));
    EXPECT_EQ(tracer_line(""), "");
}

TEST(Lmc, TheContextTakesFromTheOrbitWhatItLeavesOut) {
    const starstream::test::LogLines quiet;
    const Context context =
        load("settings.LMC = true lmcOrbit{ LMCfunction = 2.6, LMCscale2 = 17, coulomb_log = 9 }").context;
    EXPECT_EQ(context.lmc_profile, LmcProfile::cut_off);
    EXPECT_EQ(context.lmc_mass, 4e5);
    EXPECT_EQ(context.lmc_scale, 15);
    EXPECT_EQ(context.lmc_cutoff, 17);
    EXPECT_TRUE(context.lmc_friction);
    EXPECT_EQ(context.coulomb_log, 9);
}

TEST(Lmc, AContextThatContradictsTheOrbitIsRefused) {
    const starstream::test::LogLines quiet;
    const std::string orbit =
        "settings.LMC = true lmcOrbit{ LMCfunction = 3, LMCscale2 = 17, coulomb_log = 9 } settings.";
    for (const std::string key : {"LMCfunction", "LMCmass", "LMCscale", "LMCscale2", "coulomb_log"})
        EXPECT_THAT(error_of(orbit + key + " = 2"),
                    AllOf(HasSubstr("'" + key + "' is 2"), HasSubstr("reverseOrbit_LMC")));
    EXPECT_THAT(error_of(orbit + "LMCDynaFric = false"), HasSubstr("'LMCDynaFric'"));
    EXPECT_THAT(error_of(orbit + "LMC = true nbodyMinVersion = '1.94'"), HasSubstr("nbodyMinVersion"));
    EXPECT_THAT(error_of(orbit + "LMC = true function makePotential() end"), HasSubstr("makePotential"));
    EXPECT_EQ(error_of(orbit + "LMCmass = 400000.01"), "");
    EXPECT_EQ(
        error_of(
            "with(settings, { LMC = true, LMCscale2 = 5, coulomb_log = 5 }) lmcOrbit{ LMCDynaFric = false }"),
        "");
}

TEST(Lmc, FromLevel94TheCoulombLogarithmComesFromALength) {
    const starstream::test::LogLines quiet;
    EXPECT_EQ(error_of(R"(
        local free = lmcOrbit{ LMCDynaFric = false }
        assert(lmcOrbit{ coulomb_log = 1e4, tstop = 0.1 }:dist(free) > 0)
        nbodyMinVersion = "1.94"
        assert(lmcOrbit{ coulomb_log = 1e4 }:dist(free) == 0 and lmcOrbit{ coulomb_log = 15 }:dist(free) > 0))"),
              "");
    for (const char* keys : {"{}", "{ coulomb_log = 0 }"})
        EXPECT_THAT(error_of(std::string("nbodyMinVersion = '1.94' lmcOrbit") + keys),
                    HasSubstr("'coulomb_log'"));
}

TEST(Orbits, TakeTheArgumentsOfEachVersion) {
    const starstream::test::LogLines quiet;
    EXPECT_EQ(error_of(R"(
        local p, x, v = makePotential(), V(10, 0, 20), V(0, 150, 0)
        local function same(keys, ...)
          assert(lmcOrbit(keys):dist((reverseOrbit_LMC(p, x, v, V(-1, -41, -28), V(-57, -226, 221), ...))) == 0)
        end
        same({}, 4e5, 15, 1, 1, 1, 0.0125)
        same({ coulomb_log = 3, sunGCDist = 8 }, 4e5, 15, 3, 1, 1, 1, 0.0125, 8.5)
        same({ coulomb_log = 3, LMCfunction = 3, LMCscale2 = 20 }, 3, 4e5, 15, 20, 3, 1, 1, 1, 0.0125)
        assert(reverseOrbit(p, x, v, 1, 0.01, 8):dist((reverseOrbit(p, x, v, 1, 0.01))) == 0))"),
              "");
}

TEST(Orbits, RefuseByNameWhatIsNotSupported) {
    EXPECT_THAT(error_of("lmcOrbit{ LMCfunction = 4 }"), HasSubstr("'LMCfunction'"));
    EXPECT_THAT(error_of("settings.LMCfunction = 0"), HasSubstr("'LMCfunction'"));
    EXPECT_THAT(error_of("lmcOrbit{ LMCfunction = 3 }"), HasSubstr("'LMCscale2'"));
    EXPECT_THAT(error_of("lmcOrbit{ position = { V(), V() } }"), HasSubstr("several dwarfs"));
    EXPECT_THAT(error_of("settings.vx = { 1, 2 }"), AllOf(HasSubstr("'vx'"), HasSubstr("several dwarfs")));
    EXPECT_THAT(error_of("PrintReverseOrbit_LMC{}"),
                AllOf(HasSubstr("PrintReverseOrbit_LMC"), HasSubstr("1.84")));
}

}  // namespace
}  // namespace starstream::nbody::test
