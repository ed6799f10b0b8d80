// A workunit's run in a checkpoint.
#pragma once

#include <cstdint>
#include <vector>

#include "checkpoint/bytes.hpp"
#include "nbody/simulation/simulation.hpp"
#include "nbody/workunit/load_model.hpp"
#include "nbody/workunit/script_inputs.hpp"

namespace starstream::nbody {

/// The model lacks what only the script can give again: its grid, its data and a Lua potential.
struct StoredRun {
    std::vector<ScriptInput> script_inputs;
    bool has_field_function = false;
    Model model;
    RunState state;
};

void write_run(checkpoint::Writer& writer, const std::vector<ScriptInput>& script_inputs,
               const Simulation& simulation);

/// Reads any release's layout. Throws CheckpointError.
[[nodiscard]] StoredRun read_run(checkpoint::Reader& reader);

/// See checkpoint::Resumable::identity().
[[nodiscard]] std::uint64_t identity_of(const WorkunitInputs& inputs);

}  // namespace starstream::nbody
