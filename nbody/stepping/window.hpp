#pragma once

#include <cstdint>
#include <vector>

#include "nbody/gravity/window_rule.hpp"
#include "nbody/potentials/orbits.hpp"

namespace starstream::nbody {

/// The window that a run is in. No tree is ever stored: a run goes on from its window's start.
struct Window {
    std::int64_t first_step = 0;
    WindowRule rule;
    std::int32_t left = 0;  ///< the windows, with this one, that follow the rule. With 0, one is chosen.

    /// The bodies at `first_step`. Empty if the run has gone no further, since its own bodies are then these.
    std::vector<PhasePoint> start;
};

}  // namespace starstream::nbody
