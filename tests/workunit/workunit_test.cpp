#include <gmock/gmock.h>

#include <fstream>

#include "common/text_input.hpp"
#include "tests/support/scratch.hpp"
#include "tests/workunit/scripts.hpp"

namespace starstream::nbody::test {
namespace {

using starstream::test::ScratchFolder;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Workunit, SetUpSharesOneStateAndTheHistogramHasItsOwn) {
    EXPECT_EQ(error_of(R"(
        local order, context, potential = "", makeContext, makePotential
        function makeContext() order = order .. "c" return context() end
        function makePotential() order = order .. "p" return potential() end
        function makeBodies(ctx, p) assert(order == "cp" and p == potential() and argSeed == 7) return bodies end
        function makeHistogram() assert(order == "") return HistogramParams.create() end)"),
              "");
}

TEST(Workunit, ListsAreJoinedLastFirstAndArgumentsAreCopies) {
    const Workunit workunit = load(R"(
        local function body(mass) return Body.create(mass, V(), V(), mass == 3) end
        function makeBodies(ctx, potential)
          ctx.eps2, potential.halo = 5, Halo.none{ mass = 1 }
          return { body(1), body(2) }, {}, { body(3), body(4) }
        end)");
    std::vector<double> masses;
    for (const Body& body : workunit.bodies) masses.push_back(body.dark() ? -body.mass : body.mass);
    EXPECT_THAT(masses, ElementsAre(-3, 4, 1, 2));
    EXPECT_EQ(workunit.context.softening.least(), 0.01);
    EXPECT_EQ(workunit.field.potential.value_or(Potential{}).halo.kind, HaloKind::logarithmic);
}

TEST(Workunit, StepsAreCountedWithNoAllowanceForRounding) {
    const Context context = load("settings.timestep = 1 / 49").context;
    EXPECT_EQ(context.steps, 50);
    EXPECT_EQ(context.timestep, 0.02);
    const Context cut = load("with(settings, { Nstep_control = true, Ntsteps = 3.9 })").context;
    EXPECT_EQ(cut.steps, 3);
    EXPECT_EQ(cut.timestep, 0.125);
}

TEST(Workunit, EachContextKeyReachesItsSetting) {
    const Context context = load(R"(with(settings, {
        timeBack = 2, criterion = "bh86", useQuad = false, treeRSize = 3, allowIncest = true, b = 4, r = 5,
        vx = 6, vy = 7, vz = 8, sunGCDist = "9", sunVelx = 10, sunVely = 11, sunVelz = 12, LMCmass = 13,
        LMCscale = 14, LMCDynaFric = true, coulomb_log = 15, calibrationRuns = 16.5, useBestLike = true,
        BestLikeStart = 0.5, useBetaDisp = false, useVlos = true, usePropMot = true, useMomentum = true,
        BetaSigma = 17, BetaCorrect = 18, VelSigma = 19, VelCorrect = 20, DistSigma = 21, DistCorrect = 22,
        PMSigma = 23, PMCorrect = 24, MomentumSigma = 25, MomentumCorrect = 26, IterMax = 27,
        SimpleOutput = false, MultiOutput = true, OutputFreq = 28 }))")
                                .context;
    Context expected = load("").context;
    expected.time_back = 2;
    expected.criterion = Criterion::bh86;
    expected.tree_root_size = 3;
    expected.orbit_b = 4;
    expected.orbit_r = 5;
    expected.orbit_velocity = {6, 7, 8};
    expected.sun_distance = 9;
    expected.sun_velocity = {10, 11, 12};
    expected.lmc_mass = 13;
    expected.lmc_scale = 14;
    expected.coulomb_log = 15;
    expected.calibration_runs = 16;
    expected.best_likelihood_start = 0.5;
    expected.beta_clipping = {17, 18};
    expected.velocity_clipping = {19, 20};
    expected.distance_clipping = {21, 22};
    expected.proper_motion_clipping = {23, 24};
    expected.momentum_clipping = {25, 26};
    expected.clipping_passes = 27;
    expected.output_frequency = 28;
    expected.use_quadrupole = expected.use_beta_dispersion = expected.simple_output = false;
    expected.allow_incest = expected.lmc_friction = expected.use_best_likelihood = true;
    expected.use_velocity_mean = expected.use_proper_motion = expected.use_momentum = true;
    expected.multi_output = true;
    EXPECT_EQ(context, expected);
    EXPECT_TRUE(load("settings.useVelDisp = true").context.use_velocity_dispersion);
    EXPECT_TRUE(load("settings.useBetaComp = true").context.use_beta_mean);
    EXPECT_TRUE(load("settings.useDist = true").context.use_distance);
    EXPECT_TRUE(load("settings.InitialOutput = true").context.initial_output);
}

TEST(Workunit, TheLastLmcOrbitGivesTheRunItsStartAndAMissingCoulombLog) {
    const std::string with_lmc = "with(settings, { LMC = true, LMCmass = 4e5, LMCscale = 15 }) ";
    const Workunit old_form =
        load(with_lmc + "lmcOrbit{ coulomb_log = 9 } bodies[1].position = select(3, lmcOrbit{})");
    EXPECT_EQ(old_form.field.lmc.value_or(LmcStart{}).position, old_form.bodies[0].position);
    EXPECT_NEAR(old_form.context.coulomb_log, 3.5592e-4, 1e-8);
    EXPECT_FALSE(load("lmcOrbit{}").field.lmc);
}

TEST(Workunit, AFunctionPotentialSeesOnlyTheTopLevel) {
    const Script script = script_with(R"(
        local scale, context = 2, makeContext
        function makeContext() scale = 100 return context() end
        function makePotential()
          return function(x, y, z) if x >= 0 then return scale * x, y, "3" end end
        end
        function makeBodies(ctx, potential) assert(potential == nil) return bodies end)");
    for (const auto& function : {load_workunit(script).field.function, load_field_function(script)}) {
        EXPECT_EQ(function({1, 5, 0}), (Vec3{2, 5, 3}));
        EXPECT_THROW(function({-1, 0, 0}), FieldFunctionError);
    }
}

TEST(Workunit, HistogramSettingsAndTheirOverrides) {
    const auto settings = [](const char* change) { return load_histogram_settings(script_with(change)); };
    HistogramSettings expected{1, 2, 3, -4, 5, 6, -7, 8, 9, {}, {}, {}, {}};
    EXPECT_EQ(settings(""), expected);
    EXPECT_EQ(settings("with(grid, { L = { 0, 0, 0 }, LErr = { 0, 0, 0 }, nRange = 0, EMDRange = {} })"),
              expected);
    expected.momentum = {1, 2, 3};
    expected.momentum_error = {4, 5, 6};
    expected.emd_ranges = {-2, 2};
    expected.method = ShapeMethod::saha;
    EXPECT_EQ(settings("with(grid, { L = { 1, 2, 3 }, LErr = { 4, 5, 6 }, nRange = 2, EMDRange = { -2, 2 } })"
                       "nbodyLikelihoodMethod = 'SAHA'"),
              expected);
    EXPECT_EQ(settings("makeHistogram = nil"), std::nullopt);
}

TEST(Workunit, FilesGoThroughTheCallersPaths) {
    const ScratchFolder folder;
    std::ofstream(folder / "own.txt") << "-1 5 1 2 3 4 5 6 7\n";
    const auto script = [&](const char* change) {
        Script result = script_with(change);
        result.output_path = [&](const std::string& name) { return folder / name; };
        result.input_path = [&](const std::string& name) {
            if (name != "own") throw InputError("not an input of this task");
            return folder / "own.txt";
        };
        return result;
    };
    EXPECT_EQ(load_workunit(script("bodies = generatemanualbodies{ body_file = 'own' }")).bodies[0].id, 5);
    EXPECT_THAT(error_of(script("generatemanualbodies{ body_file = 'other' }")), HasSubstr("not an input"));

    EXPECT_EQ(error_of(script("PrintReverseOrbit(makePotential(), V(0, 8, 0), V(0, 0, 1), 0, 0, 1e-20)")),
              "");
    const std::string backward = read_file(folder / "reverse_orbit.out", 1000);
    EXPECT_THAT(backward, testing::MatchesRegex(".*\t8\\.0{15}\t.*\t45\\.0{12}.*\t-1\\.0{15}\n"));
    EXPECT_THAT(read_file(folder / "forward_orbit.out", 1000), testing::EndsWith("\t1.000000000000000\n"));
}

TEST(Workunit, SeesWhatTheFrontEndGrants) {
    Script script = script_with("assert(io == nil and not isStandalone)");
    script.standalone = false;
    EXPECT_EQ(error_of(script), "");
    script = script_with("assert(io ~= nil and isStandalone)");
    script.debug_libraries = true;
    EXPECT_EQ(error_of(script), "");
}

TEST(Workunit, PollCanEndALongBuiltIn) {
    struct Quit {};
    Script script = script_with("pcall(reverseOrbit, makePotential(), V(9, 0, 0), V(0, 200, 0), 4, 1e-7)");
    int polls = 0;
    script.poll = [&polls] {
        if (++polls == 5) throw Quit();
    };
    EXPECT_THROW(static_cast<void>(load_workunit(script)), Quit);
}

}  // namespace
}  // namespace starstream::nbody::test
