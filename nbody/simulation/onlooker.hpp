// Looking at a run while a Batch steps it. No look changes a bit of the run.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "cl_util/engine.hpp"
#include "nbody/simulation/simulation.hpp"

namespace starstream::nbody {

/// A member of a Batch at one moment.
struct Sight {
    const Simulation& simulation;  ///< its bodies may be those of an earlier step
    std::int64_t step;             ///< of the present pass. It goes back if a device is lost.
    const cl_util::Engine& engine;
    double seconds;  ///< that the batch has spent in stepping since the last sight
    bool resting;    ///< the batch's owner has stopped stepping it for now

    /// Copies all the bodies at `step`, with the stars first. It is set whenever that costs no step: at the
    /// start and the end of a pass, at the step that was asked for, and at rest. It may throw DeviceError.
    std::function<void(std::span<SsPhase>)> read;
};

class Onlooker {
public:
    virtual ~Onlooker() = default;

    /// The step after `step` at which it next wants the bodies.
    [[nodiscard]] virtual std::int64_t next_look(std::int64_t step) const = 0;

    /// Called at that step, and after each slice of the way there.
    virtual void see(const Sight& sight) = 0;
};

}  // namespace starstream::nbody
