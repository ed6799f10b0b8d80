// Runs of cluster.lua.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "common/text_input.hpp"
#include "nbody/workunit/stored_run.hpp"
#include "nbody/workunit/workunit_run.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody {

using Words = std::vector<std::string>;

inline WorkunitInputs cluster(Words arguments) {
    WorkunitInputs inputs;
    inputs.script.name = "cluster.lua";
    inputs.script.text = read_file(STARSTREAM_SOURCE_DIR "/tests/simulation/cluster.lua", 1 << 20);
    inputs.script.arguments = std::move(arguments);
    inputs.script.seed = 1;
    return inputs;
}

inline Simulation simulation_of(const WorkunitInputs& inputs) {
    return {load_model(load_workunit(inputs.script), inputs), test::scalar_engine()};
}

/// Takes every member to `last_step`, counted over all its passes, or to its end.
inline void run_to(Batch& batch, std::int64_t last_step = std::numeric_limits<std::int64_t>::max()) {
    for (double before = -1; batch.progress() > before;) {
        before = batch.progress();
        batch.advance(1e9, last_step);
    }
}

/// A batch of one, after so many steps.
inline Batch run_of(const WorkunitInputs& inputs,
                    std::int64_t steps = std::numeric_limits<std::int64_t>::max()) {
    Batch batch(test::scalar_engine());
    batch.add(simulation_of(inputs));
    run_to(batch, steps);
    return batch;
}

/// The cluster, tracked through its second half against another seed's state after 14 of 20 steps.
inline WorkunitInputs tracked(Words arguments = {}) {
    arguments.insert(arguments.begin(), {"useBestLike=true", "BestLikeStart=0.5"});
    WorkunitInputs inputs = cluster(arguments);
    inputs.data = run_of(inputs, 14).simulation(0).histogram();
    inputs.script.seed = 2;
    return inputs;
}

/// A run's whole state, bit for bit.
inline std::string state_of(const Simulation& simulation) {
    checkpoint::Writer writer;
    write_run(writer, {}, simulation);
    return writer.bytes();
}

inline std::string ending(const WorkunitInputs& inputs) { return state_of(run_of(inputs).simulation(0)); }

}  // namespace starstream::nbody
