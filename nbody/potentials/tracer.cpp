#include "nbody/potentials/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/log.hpp"
#include "nbody/potentials/schedule.hpp"
#include "nbody/present_time.hpp"

namespace starstream::nbody {
namespace {

/// Without the LMC, whose shifts go by the run's steps, a longer run is traced in this many longer ones.
constexpr double most_steps = 1e5;

}  // namespace

TracerEnd follow_tracer(const Context& context, const WorkunitField& described, const ReverseOrbit& orbit,
                        const std::function<void()>& poll) {
    const double run_time = static_cast<double>(context.steps) * context.timestep;
    const bool early = orbit.time_back > run_time + context.timestep;
    const double duration = early ? run_time : std::max(orbit.time_back, 0.0);
    const ExternalField external = external_field(described, context);
    const double dt = described.lmc ? context.timestep : std::max(context.timestep, duration / most_steps);
    const auto steps = static_cast<std::int64_t>(duration / dt);

    const FieldSchedule schedule(external, dt, first_present_time(context, context));
    Orbiter tracer{orbit.start};
    const auto accelerate = [&](std::int64_t n) {
        tracer.acceleration = schedule.moving().acceleration(schedule.after(n), tracer.position);
        if (external.function) tracer.acceleration += external.function(tracer.position);
    };
    accelerate(0);
    for (std::int64_t n = 0; n < steps; ++n) {
        if (poll && n % orbit_steps_per_poll == 0) poll();
        tracer.kick_and_drift(dt);
        accelerate(n + 1);
        tracer.kick(dt);
    }
    tracer.kick_and_drift(duration - static_cast<double>(steps) * dt);
    return {length(tracer.position - orbit.today), early ? orbit.time_back - run_time : 0};
}

void report(const TracerEnd& end) {
    // Hosts differ in a NaN's sign.
    std::string message = fmt::format("A tracer of the reverse orbit ends {:.3f} kpc from today's position",
                                      std::abs(end.distance));
    if (end.early > 0) message += fmt::format("; the run stops {:.3g} Gyr before today", end.early);
    log::note(message);
}

}  // namespace starstream::nbody
