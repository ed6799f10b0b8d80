#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/vec3.hpp"
#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

/// What a reverse orbit with the LMC leaves for the run.
struct LmcStart {
    Vec3 position{};
    Vec3 velocity{};
    std::vector<Vec3> shifts;  ///< the frame's acceleration at each step, kpc/Gyr^2
};

/// All that acts on the bodies besides their own gravity. At most one of the first two is set.
struct ExternalField {
    std::optional<Potential> potential;
    std::function<Vec3(Vec3)> function;  ///< a Lua function: call it from one thread, in body order
    std::optional<LmcStart> lmc;         ///< set only if the context asks for the LMC
};

}  // namespace starstream::nbody
