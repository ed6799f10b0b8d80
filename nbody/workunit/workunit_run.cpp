#include "nbody/workunit/workunit_run.hpp"

#include <utility>

#include "nbody/workunit/stored_run.hpp"

namespace starstream::nbody {

WorkunitRun::WorkunitRun(WorkunitInputs inputs, cl_util::Engine host, Snapshots snapshots)
    : inputs_(std::move(inputs)),
      script_inputs_(inputs_.script),
      host_(std::move(host)),
      snapshots_(std::move(snapshots)),
      batch_(host_) {
    inputs_.script.threads = host_.threads.get();
    snapshots_.guard = inputs_.script.files;
}

void WorkunitRun::start(Workunit workunit) { take({load_model(std::move(workunit), inputs_), host_}); }

void WorkunitRun::take(Simulation simulation) {
    Batch batch(host_);
    batch.add(std::move(simulation), snapshots_);
    batch_ = std::move(batch);
}

std::uint64_t WorkunitRun::identity() const { return identity_of(inputs_); }

// The inputs are listed anew, since a Lua potential may read a file at any step.
void WorkunitRun::save(checkpoint::Writer& writer) {
    write_run(writer, script_inputs_.list(), batch_.simulation(0));
}

void WorkunitRun::check_state(checkpoint::Reader& reader) const {
    static_cast<void>(read_checked_run(reader, inputs_, script_inputs_));
}

void WorkunitRun::restore(checkpoint::Reader& reader) {
    take(resumed_simulation(read_checked_run(reader, inputs_, script_inputs_), inputs_, host_));
}

StoredRun read_checked_run(checkpoint::Reader& reader, const WorkunitInputs& inputs,
                           const ScriptInputs& files) {
    StoredRun run = read_run(reader);
    if (run.state.best_step > 0 && !inputs.data) throw checkpoint::CheckpointError("it was made with data");
    files.check(run.script_inputs);
    return run;
}

Simulation resumed_simulation(StoredRun run, const WorkunitInputs& inputs, const cl_util::Engine& host) {
    if (run.has_field_function) run.model.field.function = load_field_function(inputs.script);
    add_histogram(run.model, inputs);
    return {std::move(run.model), host, std::move(run.state)};
}

}  // namespace starstream::nbody
