#pragma once

#include <cstdint>
#include <vector>

#include "nbody/stepping/window.hpp"

namespace starstream::nbody {

/// How far a model has been run. Its bodies are then those after `step` steps of this pass.
struct RunState {
    std::int64_t pass = 0;  ///< the calibration passes that are done
    std::int64_t step = 0;
    double present_time = 0;  ///< the run time that this pass's bar takes as the present day
    bool finished = false;
    Window window;

    std::vector<PhasePoint> initial;  ///< empty unless another pass may follow
    std::int64_t best_step =
        0;  ///< 0 until a step of this pass has beaten the worst score; it may be past `step`
    std::vector<PhasePoint> best;
};

}  // namespace starstream::nbody
