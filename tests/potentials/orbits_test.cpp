#include "nbody/potentials/orbits.hpp"

#include <gmock/gmock.h>

#include <limits>
#include <numbers>

#include "common/error.hpp"
#include "nbody/potentials/lmc.hpp"
#include "nbody/potentials/lmc_orbit.hpp"
#include "nbody/potentials/pose.h"
#include "nbody/potentials/schedule.hpp"
#include "nbody/potentials/validation.hpp"
#include "nbody/potentials/workunit_field.hpp"
#include "nbody/potentials/workunit_parts.hpp"
#include "nbody/present_time.hpp"
#include "tests/potentials/galaxies.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr PhasePoint dwarf = {{-11, -15, 16}, {-180, 50, 140}};
constexpr PhasePoint lmc_today = {{-1.1, -41.1, -27.9}, {-57, -226, 221}};
constexpr LmcModel lmc_model = {.mass = 449865.888, .scale = 15, .friction = true, .coulomb_log = 0.47};
constexpr double infinity = std::numeric_limits<double>::infinity();

auto refused(const char* words) { return testing::ThrowsMessage<InputError>(HasSubstr(words)); }

/// Exactly 0.5 Gyr back, for a step that is a power of two.
PhasePoint half_gyr_back(double dt) {
    return integrate_orbit(milky_way(), dwarf, Direction::backward, 0.5 - dt, dt);
}

TEST(Orbit, ConvergesAtSecondOrder) {
    const Vec3 exact = half_gyr_back(0x1p-18).position;
    const double coarse = length(half_gyr_back(0x1p-12).position - exact);
    EXPECT_NEAR(coarse / length(half_gyr_back(0x1p-13).position - exact), 4, 0.02);
}

TEST(Orbit, RetracesItself) {
    constexpr double dt = 0x1p-10;
    const PhasePoint again =
        integrate_orbit(milky_way(), half_gyr_back(dt), Direction::forward, 0.5 - dt, dt);
    EXPECT_LT(length(again.position - dwarf.position), 1e-10);
    EXPECT_LT(length(again.velocity - dwarf.velocity), 1e-9);
}

TEST(Orbit, RoundingOfTheElapsedTimeDecidesTheLastStep) {
    const auto steps = [](double duration, double dt) {
        int count = 0;
        (void)integrate_orbit({}, dwarf, Direction::backward, duration, dt, {},
                              [&](const PhasePoint&) { ++count; });
        return count;
    };
    EXPECT_EQ(steps(1, 0.125), 9);
    EXPECT_EQ(steps(0.3, 0.1), 3);  // 0.1 + 0.1 + 0.1 > 0.3
    EXPECT_EQ(steps(-1, 0.1), 0);
}

TEST(Orbit, RefusesEndlessWorkAndCanBeStopped) {
    const auto orbit = [](double duration, double dt, const std::function<void()>& poll = {}) {
        return [=] { (void)integrate_orbit(milky_way(), dwarf, Direction::backward, duration, dt, poll); };
    };
    EXPECT_THAT(orbit(1, 0), refused("'dt'"));
    EXPECT_THAT(orbit(1, -1), refused("'dt'"));
    EXPECT_THAT(orbit(infinity, 1), refused("'tstop'"));
    EXPECT_THAT(orbit(1, 1e-300), refused("limit"));
    EXPECT_THAT(orbit(1, 1e-7, [] { throw InputError("enough"); }), refused("enough"));
    EXPECT_THAT(
        [] {
            (void)reverse_orbit_with_lmc({milky_way(), dwarf, lmc_today, lmc_model, 1, 1e9, 1e-3});
        },
        refused("'ftime'"));
}

TEST(Friction, FollowsChandrasekharInAPlummerHalo) {
    constexpr double mass = 1e6;
    constexpr double a = 10;
    const Potential halo = {{}, {}, {}, {.kind = HaloKind::plummer, .scale_length = a, .mass = mass}};
    const PhasePoint lmc = {{60, -80, 0}, {30, 40, 20}};
    const double s = std::hypot(length(lmc.position), a);
    const double density = 3 * mass * a * a / (4 * std::numbers::pi * std::pow(s, 5));
    const double speed = length(lmc.velocity);
    const double chi = speed / std::sqrt(2 * mass / (6 * s));
    const double slower = std::erf(chi) - 2 * chi * std::exp(-chi * chi) / std::sqrt(std::numbers::pi);
    const Vec3 expected = lmc.velocity * (-4 * std::numbers::pi * lmc_model.mass * lmc_model.coulomb_log *
                                          density * slower / std::pow(speed, 3));
    const LmcForces forces(parts_of(halo), lmc_model, friction_reach(halo.halo));
    const Vec3 friction = forces.acceleration(0, lmc) - acceleration(halo, lmc.position);
    EXPECT_LT(length(friction - expected), 2e-4 * length(expected));  // the integral stops at 50 a

    for (const Vec3 unslowed : {Vec3{0, 0, 50 * a}, Vec3{}}) {
        EXPECT_EQ(forces.acceleration(0, {unslowed, lmc.velocity}), acceleration(halo, unslowed));
    }
}

TEST(Friction, RefusesANegativeDensity) {
    const Potential flat = {
        {}, {}, {}, {.kind = HaloKind::logarithmic, .vhalo = 70, .scale_length = 12, .flatten_z = 0.3}};
    EXPECT_THAT(
        [&] {
            (void)LmcForces(parts_of(flat), lmc_model, friction_reach(flat.halo))
                .acceleration(0, {{0, 0, 50}, {100, 0, 0}});
        },
        refused("negative"));
}

TEST(Friction, DefaultCoulombLogarithmComesFromBesselFunctions) {
    for (const double scale : {0.01, 2.0, 15.0, 100.0}) {
        const double u = std::numbers::pi * scale / 12;
        const double expected =
            u * u / 2 *
            (std::cyl_bessel_k(0, u) * std::cyl_bessel_k(2, u) - std::pow(std::cyl_bessel_k(1, u), 2));
        EXPECT_NEAR(default_coulomb_log(scale, {.scale_length = 12}), expected, 1e-11 * expected);
    }
    EXPECT_EQ(default_coulomb_log(15, {}), 0);
}

/// Of the only part that moves.
SsPose pose(const FieldSchedule& schedule, std::int64_t steps) {
    SsPart part{};
    part.placement = SS_TURNED;
    part.motion = 3;
    return ss_pose(&part, schedule.after(steps).data());
}

Vec3 shift(const FieldSchedule& schedule, std::int64_t steps) {
    return ss_frame_acceleration(schedule.after(steps).data());
}

struct LmcRun {
    Context context;
    WorkunitField field;

    LmcRun(double time_back, double time_forward, std::int64_t steps) {
        context.timestep = time_forward / static_cast<double>(steps);
        context.steps = steps;
        context.lmc = context.lmc_friction = true;
        context.lmc_mass = lmc_model.mass;
        context.lmc_scale = lmc_model.scale;
        context.coulomb_log = lmc_model.coulomb_log;
        field.potential = milky_way();
        field.lmc = lmc_start(reverse_orbit_with_lmc({milky_way(), dwarf, lmc_today, lmc_model, time_back,
                                                      time_forward, context.timestep / 10}),
                              context);
    }
};

TEST(Schedule, LmcReturnsToItsPlaceAtFirstOrder) {
    const auto miss = [](std::int64_t steps) {
        const LmcRun run(0.5, 1, steps);
        return length(
            pose(FieldSchedule(external_field(run.field, run.context), run.context.timestep, 0), steps / 2)
                .centre -
            lmc_today.position);
    };
    EXPECT_LT(miss(2048), 0.05);
    EXPECT_NEAR(miss(2048) / miss(8192), 4, 1);
}

TEST(Schedule, ShiftsAreTheLmcsPullOnTheCentreAndEndInZeros) {
    const LmcRun run(0.5, 1, 1000);
    const FieldSchedule schedule(external_field(run.field, run.context), run.context.timestep, 0);
    for (const std::int64_t n : {900, 0, 500, 250}) {
        const Vec3 lmc = pose(schedule, n).centre;
        const Vec3 pull = lmc_model.mass * lmc / std::pow(std::hypot(length(lmc), lmc_model.scale), 3);
        EXPECT_LT(length(shift(schedule, n) + pull), 0.03 * length(pull)) << n;
        EXPECT_EQ(
            lmc,
            pose(FieldSchedule(external_field(run.field, run.context), run.context.timestep, 0), n).centre);
    }
    EXPECT_EQ(shift(schedule, 1100), Vec3{});
}

TEST(Schedule, BarLagsOneStepAndReachesItsStartAngleAtThePresent) {
    Context context;
    context.time_evolve = 2;
    context.timestep = 0.25;
    context.steps = 8;
    WorkunitField field = {milky_way(), {}, {}};
    EXPECT_FALSE(bar_pattern_speed(external_field(field, context)));
    field.potential->disk2 = {DiskKind::orbiting_bar, 4e4, 5, 0, 3, 0.5};
    EXPECT_TRUE(bar_pattern_speed(external_field(field, context)));
    const FieldSchedule schedule(external_field(field, context), context.timestep,
                                 first_present_time(context, context));
    EXPECT_NEAR(pose(schedule, 0).sine, std::sin(0.5 + 3 * 2), 1e-15);
    EXPECT_EQ(pose(schedule, 1).sine, pose(schedule, 0).sine);
    EXPECT_NEAR(pose(schedule, 9).cosine, std::cos(0.5), 1e-15);
    EXPECT_EQ(shift(schedule, 3), Vec3{});

    context.use_best_likelihood = true;
    context.best_likelihood_start = 0.5;
    EXPECT_EQ(first_present_time(context, context), 1.5);
}

TEST(Validation, LmcNeedsShiftsThatCoverTheRun) {
    const LmcRun run(0.1, 0.1, 100);
    LmcOrbit orbit = reverse_orbit_with_lmc({milky_way(), dwarf, lmc_today, lmc_model, 0.1, 0.1, 1e-4});
    const auto check = [&] { (void)lmc_start(orbit, run.context); };
    orbit.lmc.shifts.resize(81);
    EXPECT_NO_THROW(check());
    orbit.lmc.shifts.pop_back();
    EXPECT_THAT(check, refused("covers only 80"));
    orbit = reverse_orbit_with_lmc({milky_way(), dwarf, lmc_today, lmc_model, 0.05, 0.05, 1e-5});
    EXPECT_THAT(check, refused("covers only 50"));
}

TEST(Validation, NamesThePartAndTheKey) {
    const auto with = [](const std::function<void(Potential&)>& change) {
        Potential potential = milky_way();
        change(potential);
        return [potential] { (void)validated(potential); };
    };
    EXPECT_NO_THROW(with([](Potential& p) { p.disk2.mass = -1; })());
    EXPECT_THAT(with([](Potential& p) { p.spherical.scale = 0; }), refused("spherical: 'scale'"));
    EXPECT_THAT(with([](Potential& p) { p.disk = {}; }), refused("disk: 'mass'"));
    EXPECT_THAT(with([](Potential& p) { p.disk.scale_height = -1; }), refused("disk: 'scaleHeight'"));
    EXPECT_THAT(with([](Potential& p) { p.disk.kind = DiskKind::orbiting_bar; }),
                refused("belongs in 'disk2'"));
    EXPECT_THAT(with([](Potential& p) { p.disk2 = {DiskKind::freeman, -1, 1}; }), refused("disk2: 'mass'"));
    EXPECT_THAT(with([](Potential& p) {
                    p.disk2 = {DiskKind::orbiting_bar, 1, 1, 0, infinity};
                }),
                refused("'patternSpeed'"));
    EXPECT_THAT(with([](Potential& p) { p.halo.vhalo = infinity; }), refused("halo: 'vhalo'"));
    EXPECT_THAT(with([](Potential& p) { p.halo.flatten_z = 0.7; }), refused("halo: 'flattenZ'"));
}

TEST(Validation, WarnsOfATriaxialHaloThatMayHaveNegativeDensity) {
    const test::LogLines log;
    Potential potential = milky_way();
    potential.halo = {HaloKind::triaxial, 116, 12, 1.38, 1, 1.36, 97};
    EXPECT_NE(validated(potential).halo.c3, 0);
    potential.halo.flatten_z = 0.5;
    (void)validated(potential);
    EXPECT_THAT(log.lines(), ElementsAre(AllOf(HasSubstr("triaxial"), HasSubstr("negative"))));
}

}  // namespace
}  // namespace starstream::nbody
