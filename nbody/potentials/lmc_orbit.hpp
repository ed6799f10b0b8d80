// The reverse orbit with the LMC, and the reflex of the Galaxy that it leaves for a run.
#pragma once

#include <cstdint>
#include <functional>

#include "nbody/potentials/external_field.hpp"
#include "nbody/potentials/orbits.hpp"

namespace starstream::nbody {

/// The arguments of Lua's `reverseOrbit_LMC`.
struct LmcOrbitInputs {
    Potential potential;  ///< a validated() one
    PhasePoint today;
    PhasePoint lmc_today;
    LmcModel model;
    double time_back = 0;     ///< `tstop`
    double time_forward = 0;  ///< `ftime`: the length of the coming run
    double dt = 0;
};

struct LmcOrbit {
    LmcOrbitInputs inputs;
    std::int64_t steps_back = 0;
    PhasePoint point{};
    LmcStart lmc{};  ///< with the shifts of a run whose step is 10 dt
};

/// The point and the LMC `time_back` ago. It refuses what integrate_orbit() does, and a faulty model.
[[nodiscard]] LmcOrbit reverse_orbit_with_lmc(const LmcOrbitInputs& inputs,
                                              const std::function<void()>& poll = {});

/// The LMC's start, with a shift for each step of this run. Throws InputError if the orbit is too short.
[[nodiscard]] LmcStart lmc_start(LmcOrbit orbit, const Context& context,
                                 const std::function<void()>& poll = {});

}  // namespace starstream::nbody
