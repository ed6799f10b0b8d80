// A brief run has no time for many frames. But its bits repeat, so it can be taken again at leisure.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "nbody/simulation/batch.hpp"

namespace starstream::view {

/// What a pass needs to take its steps again, without scoring them.
struct Opening {
    /// Of a simulation whose bodies are up to date.
    explicit Opening(const nbody::Simulation& simulation);

    nbody::Model model;
    nbody::RunState state;
};

class Retake {
public:
    /// Gets all the bodies, with the stars first.
    using Take = std::function<void(std::int64_t step, std::span<const SsPhase> bodies)>;

    /// It calls `take` at each multiple of `spacing` steps.
    Retake(Opening opening, const cl_util::Engine& engine, std::int64_t spacing, Take take);

    /// Works for about `seconds`, and returns whether any work is left.
    bool advance(double seconds);

private:
    nbody::Batch batch_;
};

}  // namespace starstream::view
