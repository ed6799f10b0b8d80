#include "nbody/potentials/orbits.hpp"

#include <algorithm>
#include <numbers>

#include "common/maths.hpp"
#include "nbody/key_checks.hpp"
#include "nbody/potentials/field.h"
#include "nbody/potentials/field.hpp"
#include "nbody/potentials/lmc.hpp"

namespace starstream::nbody {
namespace {

/// The orbit's steps for each step of the run, and so for each shift.
constexpr std::int64_t steps_per_shift = 10;

void check_span(const KeyChecks& check, std::string_view key, double duration, double dt) {
    check.positive("dt", dt);
    check.finite(key, duration);
    if (duration / dt <= static_cast<double>(max_orbit_steps)) return;
    throw InputError(fmt::format("{}: '{}' = {} with 'dt' = {} takes more than the limit of {} steps",
                                 check.owner, key, duration, dt, max_orbit_steps));
}

/// Calls step(elapsed) while elapsed <= duration. The rounding of the running sum decides whether the
/// last step is taken, and with it where the dwarf starts, so no count may replace it.
template <typename Step>
void for_each_step(double duration, double dt, const std::function<void()>& poll, const Step& step) {
    double elapsed = 0;
    for (std::int64_t n = 0; elapsed <= duration; ++n) {
        if (poll && n % orbit_steps_per_poll == 0) poll();
        step(elapsed);
        elapsed += dt;
    }
}

/// A point in a leapfrog, with its latest acceleration.
struct Orbiter : PhasePoint {
    Vec3 acceleration{};

    void kick(double dt) { velocity += acceleration * (dt / 2); }
    void kick_and_drift(double dt) {
        kick(dt);
        position += velocity * dt;
    }
};

/// One leg of the orbit with the LMC. The shifts are in the order in which they were met.
LmcOrbit integrate_with_lmc(const Potential& potential, const LmcModel& model, PhasePoint today,
                            PhasePoint lmc_today, Direction direction, double duration, double dt,
                            const std::function<void()>& poll) {
    const LmcForces forces(potential, model);
    const double sign = direction == Direction::forward ? 1 : -1;
    const double scale2 = model.scale * model.scale;
    Orbiter point{today};
    Orbiter lmc{lmc_today};
    Vec3 shift{};
    const auto accelerate = [&](double time) {
        const SsFieldStep galaxy = galaxy_at(potential, time);
        const Vec3 pull = forces.galaxy().acceleration(galaxy, point.position);
        shift = -ss_add_lmc({}, model.mass, scale2, lmc.position);
        point.acceleration = ss_add_lmc(pull, model.mass, scale2, lmc.position - point.position) + shift;
        lmc.acceleration = forces.acceleration(galaxy, lmc) + shift;
    };

    std::vector<Vec3> shifts;
    accelerate(0);
    for_each_step(duration, dt, poll, [&](double elapsed) {
        // The truncated quotient can repeat or skip a count. Existing results depend on that.
        const bool due = static_cast<std::int64_t>(elapsed / dt) % steps_per_shift == 0;
        if (due && (elapsed > 0 || direction == Direction::backward)) shifts.push_back(shift);
        point.kick_and_drift(sign * dt);
        lmc.kick_and_drift(sign * dt);
        accelerate(sign * elapsed);
        point.kick(sign * dt);
        lmc.kick(sign * dt);
    });
    shifts.push_back(shift);
    return {{point.position, point.velocity}, {lmc.position, lmc.velocity, std::move(shifts)}};
}

/// The modified Bessel function K_order(u): the integral of exp(-u cosh t) cosh(order t) over t > 0.
double bessel_k(int order, double u) {
    constexpr double underflow = 750;
    const double step = 0.125 / std::sqrt(1 + u);
    double sum = maths::exp(-u) / 2;
    for (int i = 1; u * maths::cosh(i * step) < underflow; ++i) {
        sum += maths::exp(-u * maths::cosh(i * step)) * maths::cosh(order * i * step);
    }
    return sum * step;
}

}  // namespace

PhasePoint integrate_orbit(const Potential& potential, PhasePoint today, Direction direction, double duration,
                           double dt, const std::function<void()>& poll,
                           const std::function<void(const PhasePoint&)>& visit) {
    const bool forward = direction == Direction::forward;
    check_span({"orbit"}, forward ? "tstopf" : "tstop", duration, dt);
    const Field galaxy(potential);
    const double sign = forward ? 1 : -1;
    Orbiter point{today, galaxy.acceleration(galaxy_at(potential, 0), today.position)};
    for_each_step(duration, dt, poll, [&](double elapsed) {
        point.kick_and_drift(sign * dt);
        point.acceleration = galaxy.acceleration(galaxy_at(potential, sign * elapsed), point.position);
        point.kick(sign * dt);
        if (visit) visit(point);
    });
    return {point.position, point.velocity};
}

LmcOrbit reverse_orbit_with_lmc(const Potential& potential, PhasePoint today, PhasePoint lmc_today,
                                const LmcModel& lmc, double time_back, double time_forward, double dt,
                                const std::function<void()>& poll) {
    const KeyChecks check{"reverseOrbit_LMC"};
    check_span(check, "tstop", time_back, dt);
    check_span(check, "ftime", time_forward, dt);
    check_span(check, "ftime - tstop", time_forward - time_back, dt);
    check.finite("LMCposition", lmc_today.position);
    check.finite("LMCvelocity", lmc_today.velocity);
    check.finite("LMCmass", lmc.mass);
    check.finite("LMCscale", lmc.scale);
    check.finite("coulomb_log", lmc.coulomb_log);

    LmcOrbit orbit =
        integrate_with_lmc(potential, lmc, today, lmc_today, Direction::backward, time_back, dt, poll);
    std::vector<Vec3>& shifts = orbit.lmc.shifts;
    std::reverse(shifts.begin(), shifts.end());
    if (time_forward > time_back) {
        const LmcOrbit future = integrate_with_lmc(potential, lmc, today, lmc_today, Direction::forward,
                                                   time_forward - time_back, dt, poll);
        shifts.insert(shifts.end(), future.lmc.shifts.begin(), future.lmc.shifts.end());
    } else {
        shifts.push_back({});
    }
    return orbit;
}

double default_coulomb_log(double lmc_scale, const Halo& halo) {
    if (halo.scale_length == 0) return 0;
    const double u = std::numbers::pi * lmc_scale / halo.scale_length;
    KeyChecks{"reverseOrbit_LMC without coulomb_log"}.require(u > 1e-100, "LMCscale", "positive", lmc_scale);
    const double k1 = bessel_k(1, u);
    return u * u * (bessel_k(0, u) * bessel_k(2, u) - k1 * k1) / 2;
}

Vec3 acceleration(const Potential& potential, Vec3 x) {
    return Field(potential).acceleration(galaxy_at(potential, 0), x);
}

}  // namespace starstream::nbody
