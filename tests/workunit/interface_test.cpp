// What scripts can call, and what is refused.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/random.hpp"
#include "tests/support/scratch.hpp"
#include "tests/workunit/scripts.hpp"

namespace starstream::nbody::test {
namespace {

using testing::HasSubstr;

TEST(Interface, Vectors) {
    EXPECT_EQ(error_of(R"(
        local a, b = V(1, -2, 2), V("4", 1, 8)
        local text = table.concat(map(tostring, { a + b, a - b, -a, 2 * a, a / 4, a / b, a:cross(b) }))
        assert(text == "{ 5, -1, 10 }{ -3, -3, -6 }{ -1, 2, -2 }{ 2, -4, 4 }{ 0.25, -0.5, 0.5 }" ..
                       "{ 0.25, -2, 0.25 }{ -18, 0, 9 }", text)
        assert(a * b == 18 and a:length() == 3 and b:abs() == 9 and Vector.dist(a, V(1, 1, 6)) == 5)
        assert(a ~= V(1, -2, 2) and tostring(V(0 / 0, -(0 / 0), 1e-7)) == "{ nan, nan, 1e-07 }"))"),
              "");
}

TEST(Interface, MembersAreCopiesAndEveryObjectPrints) {
    EXPECT_EQ(error_of(R"(
        local body, potential = bodies[1], makePotential()
        body.position.x, potential.halo.vhalo = 0, 0
        assert(body.position.x == 10 and potential.halo == parts.halo and potential.disk ~= potential.disk2)
        assert(potential.disk.type == "miyamoto-nagai" and potential.disk2.type == "none")
        assert(tostring(body) ==
               "Body { mass = 1, position = { 10, 0, 0 }, velocity = { 0, 200, 0 }, ignore = false }")
        assert(tostring(potential):find("vhalo = 70") and tostring(makeContext()):find("TreeCode"))
        assert(tostring(DSFMT.create()):find("DSFMT") and tostring(makeHistogram()):find("psi = 3"))
        assert(getmetatable(body) == Body and getmetatable(body).__index == nil))"),
              "");
}

TEST(Interface, ASeedIsTakenModuloTwoToThe32) {
    for (const auto& [seed, reduced] :
         {std::pair{"7854614814", 3559647518U}, {"-5", 4294967291U}, {"1.9", 1U}, {"2 ^ 80", 0U}}) {
        Random random(reduced);
        const double first = random.close_open();
        const Body body =
            load(fmt::format("local g = DSFMT.create({}) collectgarbage() "
                             "bodies[1] = Body.create(g:genrandCloseOpen(), g:randomUnitPoint(), V())",
                             seed))
                .bodies[0];
        EXPECT_EQ(body.mass, first) << seed;
        EXPECT_EQ(body.position.x, -1 + 2 * random.open_open()) << seed;
    }
}

TEST(Interface, AGeneratorAdvancesItsStreamAndKeepsNoState) {
    EXPECT_EQ(error_of(R"(
        local keys = placed{ mass = 12, scaleRadius = 0.2, ignore = true }
        local first = predefinedModels.plummer(keys)
        keys.ignore = nil
        local second = generatePlummer(keys)
        assert(#first == 10 and fabs(first[1].position.x - 0.009050270032511) < 1e-14)
        assert(first[1].ignore and not second[1].ignore and second[1].position.x ~= first[1].position.x)
        assert(not dwarf{ nbody_baryon = 7 }[7].ignore and dwarf{}[6].ignore and #dwarf{ nbody = 0 } == 0))"),
              "");
}

TEST(Interface, EachCureChangesTheDwarf) {
    const starstream::test::LogLines quiet;
    const auto last_body = [](const char* keys) {
        return load(fmt::format(
                        "bodies = dwarf{{ comp2 = Dwarf.cored{{ mass = 48, scaleLength = 0.8, r1 = 0.7, "
                        "rc = 0.6 }}, {} }}",
                        keys))
            .bodies.back();
    };
    const Vec3 plain = last_body("").velocity;
    EXPECT_EQ(last_body("eps2 = 0.01, mirrored = false, taper = false, smoothCore = false").velocity, plain);
    for (const char* cure :
         {"eps2 = 0", "eps2 = 0.004", "mirrored = true", "taper = true", "smoothCore = true"})
        EXPECT_NE(last_body(cure).velocity, plain) << cure;
}

TEST(Interface, OlderFormsReadAsTodays) {
    EXPECT_EQ(error_of(R"(
        assert(calculateEps2(900, 0.3) == calculateEps2(900, 0.3, 1) and fabs(calculateEps2(900, 0.3) - 1e-6) < 1e-20)
        assert(calculateEps2(900, 0.2, 0.8, 12, 48) == calculateEps2(900, 0.2, 0.8, 12, 48, 0))
        assert(Spherical.spherical{ mass = 1e5, scale = 0.7 } == parts.spherical)
        local today = makeContext()
        settings.criterion = "NewCriterion"
        assert(makeContext() == today and today.PMSigma == 2.5 and today.DistCorrect == 1.111)
        nbodyMinVersion = "1.9")"),
              "");
}

TEST(Interface, PositionalAndNamedCallsAgree) {
    EXPECT_EQ(error_of(R"(
        local p, x, v = makePotential(), V(10, 0, 20), V(0, 150, 0)
        assert(reverseOrbit(p, x, v, 1, 0.01):dist(
               (reverseOrbit{ potential = p, position = x, velocity = v, tstop = 1, dt = 0.01 })) == 0)
        assert(lmcOrbit{ coulomb_log = 3 }:dist(
               (reverseOrbit_LMC(p, x, v, V(-1, -41, -28), V(-57, -226, 221), 4e5, 15, 3, 1, 1, 1, 0.0125))) == 0)
        assert(plummerTimestepIntegral(0.2, 0.8, 48) == plummerTimestepIntegral{ smalla = 0.2, biga = 0.8, Md = 48 })
        assert(Potential.create(p.spherical, p.disk, p.disk2, p.halo) == p)
        assert(lbrToCartesian(makeContext(), V(90, 0, 2)):dist(V(-8, 2, 0)) < 1e-15))"),
              "");
}

TEST(Refusal, NamesTheCause) {
    const std::vector<std::pair<const char*, const char*>> cases = {
        {"makeContext = nil", "no function makeContext"},
        {"makeBodies = 3", "makeBodies must be a function"},
        {"function makeContext() return settings end", "makeContext's result"},
        {"function makePotential() return sin end", "written in Lua"},
        {"function makeHistogram() end", "makeHistogram's result"},
        {"nbodyMinVersion = '1.100'", "supports 1.97"},
        {"nbodyMinVersion = 'new'", "not a version"},
        {"nbodyMinVersion = {}", "nbodyMinVersion"},
        {"nbodyLikelihoodMethod = 'Guess'", "nbodyLikelihoodMethod"},
        {"settings.thetta = 1", "unknown key 'thetta'"},
        {"settings[1] = 1", "needs a name"},
        {"settings.theta = nil", "'theta' is missing"},
        {"settings.theta = 1.01", "'theta' must be from 0 to 1"},
        {"settings.useQuad = 1", "'useQuad' must be a boolean"},
        {"settings.eps2 = 'soft'", "'eps2' must be a number"},
        {"settings.eps2 = 2 ^ -52", "'eps2' must be above"},
        {"settings.sunGCDist = 0 / 0", "'sunGCDist' must be finite"},
        {"settings.timeEvolve = -1", "'timeEvolve'"},
        {"settings.timestep = 0", "over the limit"},
        {"settings.criterion = 'Fast'", "none of Exact"},
        {"settings.treeRSize = 0", "'treeRSize'"},
        {"settings.IterMax = 1e300", "'IterMax'"},
        {"settings.useBetaDisp = true settings.BetaSigma = 0", "'BetaSigma'"},
        {"settings.useDist = true settings.DistCorrect = -1", "'DistCorrect'"},
        {"with(settings, { Nstep_control = true, Ntsteps = -1 })", "'Ntsteps'"},
        {"with(settings, { LMC = true, LMCmass = 1, LMCscale = 1 })", "reverseOrbit_LMC"},
        {"parts.halo = parts.disk", "'halo' must be a Halo, not Disk"},
        {"parts.disk.mass = -1", "mass"},
        {"parts.disk.type = 'freeman'", "no member 'type' that can be set"},
        {"x = V().w", "Vector has no member 'w'"},
        {"Vector.length(bodies[1])", "must be a Vector, not Body"},
        {"bodies = {}", "no bodies"},
        {"bodies[2] = V()", "item 2 of makeBodies' result 1"},
        {"bodies[1].velocity = V(1 / 0, 0, 0)", "not finite"},
        {"bodies[1].mass = -1", "negative"},
        {"DSFMT.create(0 / 0)", "finite"},
        {"grid.psi = nil", "'psi' is missing"},
        {"grid.L = { 1, 2 }", "three finite numbers"},
        {"with(grid, { nRange = 3, EMDRange = { 1, 2 } })", "'nRange'"},
        {"dwarf{ nbody = -1 }", "'nbody'"},
        {"dwarf{ nbody_baryon = 11 }", "'nbody_baryon'"},
        {"dwarf{ nbody = 1e9 }", "16777216"},
        {"dwarf{ nbody = 2 ^ 24 }", "at most 16777216 bodies"},
        {"generateHernq{}", "Dwarf.general_hernquist"},
        {"generatemanualbodies{ body_file = 'no/such/file' }", "no/such/file"},
        {"reverseOrbit(makePotential(), V(1, 1, 1), V(), 1, 1e-300)", "dt"},
        {"lmcOrbit{ dt = 0 }", "dt"},
        {"plummerTimestepIntegral(1, 1, 1, 1e-300)", "step"},
    };
    for (const auto& [change, cause] : cases) {
        EXPECT_THAT(error_of(change), testing::AllOf(testing::StartsWith("test.lua:"), HasSubstr(cause)))
            << change;
    }
}

}  // namespace
}  // namespace starstream::nbody::test
