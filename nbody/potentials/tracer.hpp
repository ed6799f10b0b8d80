// Whether a run retraces its reverse orbit: a massless point follows that orbit in the run's own field.
#pragma once

#include <functional>

#include "nbody/context.hpp"
#include "nbody/potentials/orbits.hpp"
#include "nbody/potentials/workunit_field.hpp"

namespace starstream::nbody {

/// What a reverse orbit was given, and what it found.
struct ReverseOrbit {
    Vec3 today{};
    double time_back = 0;  ///< Gyr
    PhasePoint start{};
};

struct TracerEnd {
    double distance = 0;  ///< from today's position, kpc
    double early = 0;     ///< by how many Gyr the run stops short of today, if by more than a step
};

/// Follows the orbit's start with the run's steps until today, or to the run's end if that comes first.
[[nodiscard]] TracerEnd follow_tracer(const Context& context, const WorkunitField& external,
                                      const ReverseOrbit& orbit, const std::function<void()>& poll = {});

/// Notes the result in the log.
void report(const TracerEnd& end);

}  // namespace starstream::nbody
