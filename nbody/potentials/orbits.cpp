#include "nbody/potentials/orbits.hpp"

#include "nbody/potentials/field.hpp"
#include "nbody/potentials/workunit_parts.hpp"

namespace starstream::nbody {

void check_span(const KeyChecks& check, std::string_view key, double duration, double dt) {
    check.positive("dt", dt);
    check.finite(key, duration);
    if (duration / dt <= static_cast<double>(max_orbit_steps)) return;
    throw InputError(fmt::format("{}: '{}' = {} with 'dt' = {} takes more than the limit of {} steps",
                                 check.owner, key, duration, dt, max_orbit_steps));
}

PhasePoint integrate_orbit(const Potential& potential, PhasePoint today, Direction direction, double duration,
                           double dt, const std::function<void()>& poll,
                           const std::function<void(const PhasePoint&)>& visit) {
    const bool forward = direction == Direction::forward;
    check_span({"orbit"}, forward ? "tstopf" : "tstop", duration, dt);
    const Field galaxy(parts_of(potential));
    const double sign = forward ? 1 : -1;
    Orbiter point{today, galaxy.acceleration(galaxy.motion(0), today.position)};
    for_each_step(duration, dt, poll, [&](double elapsed) {
        point.kick_and_drift(sign * dt);
        point.acceleration = galaxy.acceleration(galaxy.motion(sign * elapsed), point.position);
        point.kick(sign * dt);
        if (visit) visit(point);
    });
    return {point.position, point.velocity};
}

}  // namespace starstream::nbody
