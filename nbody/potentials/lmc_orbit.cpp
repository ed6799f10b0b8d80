#include "nbody/potentials/lmc_orbit.hpp"

#include <algorithm>

#include "nbody/key_checks.hpp"
#include "nbody/potentials/lmc.hpp"
#include "nbody/potentials/workunit_parts.hpp"

namespace starstream::nbody {
namespace {

/// The orbit's steps for each recorded shift.
constexpr std::int64_t steps_per_shift = 10;

/// Rounding in a reverse orbit can leave its records a few short of the run. Those count as zero.
constexpr double most_missing_shifts = 20;

/// The most steps of a run with the LMC: as many as the longest orbit records, back and forth.
constexpr std::int64_t max_shifts = 2 * max_orbit_steps / steps_per_shift;

std::vector<Part> galaxy_and_lmc(const LmcOrbitInputs& inputs) {
    std::vector<Part> parts = parts_of(inputs.potential);
    parts.push_back(lmc_part(inputs.model));
    return parts;
}

/// The point and the LMC on their way from the present day.
class Leg {
public:
    Leg(const LmcOrbitInputs& inputs, Direction direction)
        : point{inputs.today},
          lmc{inputs.lmc_today},
          forces_(parts_of(inputs.potential), inputs.model, friction_reach(inputs.potential.halo)),
          sphere_(std::vector{lmc_part(inputs.model)}),
          both_(galaxy_and_lmc(inputs)),
          sign_(direction == Direction::forward ? 1 : -1),
          dt_(sign_ * inputs.dt) {
        accelerate(0);
    }

    void step(double elapsed) {
        point.kick_and_drift(dt_);
        lmc.kick_and_drift(dt_);
        accelerate(sign_ * elapsed);
        point.kick(dt_);
        lmc.kick(dt_);
    }

    Orbiter point;
    Orbiter lmc;
    Vec3 shift{};

private:
    void accelerate(double time) {
        const std::span<const Vec3> carrier(&lmc.position, 1);
        shift = -sphere_.acceleration(sphere_.motion(time, carrier), {});
        point.acceleration = both_.acceleration(both_.motion(time, carrier), point.position) + shift;
        lmc.acceleration = forces_.acceleration(time, lmc) + shift;
    }

    LmcForces forces_;
    Field sphere_;
    Field both_;
    double sign_;
    double dt_;
};

/// Appends the shift of every tenth step, and the last. Returns the number of steps.
std::int64_t record(Leg& leg, bool with_first, double duration, double dt, const std::function<void()>& poll,
                    std::vector<Vec3>& shifts) {
    std::int64_t steps = 0;
    for_each_step(duration, dt, poll, [&](double elapsed) {
        // The truncated quotient can repeat or skip a count. Existing results depend on that.
        const bool due = static_cast<std::int64_t>(elapsed / dt) % steps_per_shift == 0;
        if (due && (elapsed > 0 || with_first)) shifts.push_back(leg.shift);
        leg.step(elapsed);
        ++steps;
    });
    shifts.push_back(leg.shift);
    return steps;
}

/// Traces the orbit again, and interpolates its shifts to the time of each of the run's steps.
std::vector<Vec3> shifts_by_time(const LmcOrbit& orbit, const Context& context,
                                 const std::function<void()>& poll) {
    const double dt = orbit.inputs.dt;
    std::vector<Vec3> shifts(static_cast<std::size_t>(context.steps) + 1);
    // A step's time from the present day, in the orbit's steps.
    const auto time_of = [&](std::int64_t n) {
        return static_cast<double>(n) * context.timestep / dt - static_cast<double>(orbit.steps_back);
    };
    check_span({"reverseOrbit_LMC"}, "ftime - tstop", time_of(context.steps) * dt, dt);
    std::int64_t first_ahead = 0;
    while (first_ahead <= context.steps && time_of(first_ahead) < 0) ++first_ahead;

    for (const Direction direction : {Direction::backward, Direction::forward}) {
        const std::int64_t stride = direction == Direction::forward ? 1 : -1;
        Leg leg(orbit.inputs, direction);
        Vec3 before = leg.shift;
        std::int64_t taken = 0;
        for (std::int64_t n = stride > 0 ? first_ahead : first_ahead - 1; n >= 0 && n <= context.steps;
             n += stride) {
            const double wanted = std::abs(time_of(n));
            for (; static_cast<double>(taken) < wanted; ++taken) {
                if (poll && taken % orbit_steps_per_poll == 0) poll();
                before = leg.shift;
                leg.step(static_cast<double>(taken) * dt);
            }
            shifts[static_cast<std::size_t>(n)] =
                leg.shift + (before - leg.shift) * (static_cast<double>(taken) - wanted);
        }
    }
    return shifts;
}

}  // namespace

LmcOrbit reverse_orbit_with_lmc(const LmcOrbitInputs& inputs, const std::function<void()>& poll) {
    const KeyChecks check{"reverseOrbit_LMC"};
    const double time_ahead = inputs.time_forward - inputs.time_back;
    check_span(check, "tstop", inputs.time_back, inputs.dt);
    check_span(check, "ftime", inputs.time_forward, inputs.dt);
    check_span(check, "ftime - tstop", time_ahead, inputs.dt);
    check.finite("LMCposition", inputs.lmc_today.position);
    check.finite("LMCvelocity", inputs.lmc_today.velocity);
    validate(inputs.model, check.owner);

    std::vector<Vec3> shifts;
    Leg past(inputs, Direction::backward);
    const std::int64_t steps_back = record(past, true, inputs.time_back, inputs.dt, poll, shifts);
    std::reverse(shifts.begin(), shifts.end());
    if (time_ahead > 0) {
        Leg future(inputs, Direction::forward);
        record(future, false, time_ahead, inputs.dt, poll, shifts);
    } else {
        shifts.push_back({});
    }
    return {.inputs = inputs,
            .steps_back = steps_back,
            .point = {past.point.position, past.point.velocity},
            .lmc = {past.lmc.position, past.lmc.velocity, std::move(shifts)}};
}

LmcStart lmc_start(LmcOrbit orbit, const Context& context, const std::function<void()>& poll) {
    const LmcOrbitInputs& inputs = orbit.inputs;
    const bool in_step = std::abs(steps_per_shift * inputs.dt / context.timestep - 1) < 1e-9;
    const double covered = in_step ? static_cast<double>(orbit.lmc.shifts.size())
                                   : std::max(inputs.time_back, inputs.time_forward) / context.timestep;
    if (covered + most_missing_shifts <= static_cast<double>(context.steps)) {
        throw InputError(
            fmt::format("the LMC's orbit covers only {:.0f} of the run's {} steps: give reverseOrbit_LMC "
                        "ftime = timeEvolve",
                        covered, context.steps));
    }
    if (!in_step) {
        if (context.steps > max_shifts)
            throw InputError(fmt::format("a run with the LMC may have at most {} steps", max_shifts));
        orbit.lmc.shifts = shifts_by_time(orbit, context, poll);
    }
    return std::move(orbit.lmc);
}

}  // namespace starstream::nbody
