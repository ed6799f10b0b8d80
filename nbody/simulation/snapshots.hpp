// The body files of `InitialOutput` and `MultiOutput`.
#pragma once

#include <cstdint>
#include <string>

#include "nbody/context.hpp"
#include "nbody/simulation/inputs.hpp"

namespace starstream::nbody {

/// Each declares a file to the script's guard, and returns its path. `inputs.snapshot_path` must be set.
std::string claim_initial_output(const SimulationInputs& inputs);
std::string claim_snapshot(const SimulationInputs& inputs, std::int64_t step);

/// Refuses a run of which any snapshot would replace another of its files, or the first cannot be written.
void check_snapshots(const SimulationInputs& inputs, const Context& context, std::int64_t step);

}  // namespace starstream::nbody
