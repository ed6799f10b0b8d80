// All that a run must remember, and its layout in a checkpoint.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "checkpoint/bytes.hpp"
#include "nbody/potentials/orbits.hpp"
#include "nbody/scoring/histogram.hpp"
#include "nbody/simulation/script_inputs.hpp"
#include "nbody/workunit/workunit.hpp"

namespace starstream::nbody {

struct RunState {
    Workunit workunit;  ///< its bodies are those after `step` steps of this pass
    std::vector<ScriptInput> script_inputs;

    std::int64_t pass = 0;  ///< the calibration passes that are done
    std::int64_t step = 0;
    double present_time = 0;  ///< the run time that this pass's bar takes as the present day
    bool finished = false;

    std::vector<PhasePoint> initial;  ///< empty unless another pass may follow
    std::int64_t best_step = 0;       ///< 0 until a step of this pass has beaten the worst score
    std::vector<PhasePoint> best;
};

void write_state(checkpoint::Writer& writer, const RunState& state);

/// Throws CheckpointError. A Lua potential cannot be stored, and is loaded again from `script`.
[[nodiscard]] RunState read_state(checkpoint::Reader& reader, const Script& script);

/// The checkpoint::Job identity of a script and its data, if there are any.
[[nodiscard]] std::uint64_t run_identity(const Script& script, const Histogram* data);

}  // namespace starstream::nbody
