#pragma once

#include <optional>

#include "checkpoint/resumable.hpp"
#include "nbody/simulation/batch.hpp"
#include "nbody/workunit/load_model.hpp"
#include "nbody/workunit/script_inputs.hpp"

namespace starstream::nbody {

struct StoredRun;

/// The run of one workunit, as checkpoints know it. It gets its model from restore(), which spares the
/// script's set-up, or else from start().
class WorkunitRun final : public checkpoint::Resumable {
public:
    /// The snapshots are declared to the script's guard.
    WorkunitRun(WorkunitInputs inputs, cl_util::Engine host, Snapshots snapshots = {});

    /// Load the workunit from this copy of the script, which notes the files that it reads.
    [[nodiscard]] const Script& script() const { return inputs_.script; }
    void start(Workunit workunit);

    /// A batch of one, once the run is started or restored.
    [[nodiscard]] Batch& batch() { return batch_; }

    [[nodiscard]] std::uint64_t identity() const override;
    void save(checkpoint::Writer& writer) override;
    void check_state(checkpoint::Reader& reader) const override;
    void restore(checkpoint::Reader& reader) override;
    [[nodiscard]] double progress() const override { return batch_.progress(); }

private:
    void take(Simulation simulation);

    WorkunitInputs inputs_;
    ScriptInputs script_inputs_;
    cl_util::Engine host_;
    Snapshots snapshots_;
    Batch batch_;
};

/// Throws CheckpointError unless the stored run fits `inputs` and the present state of the script's `files`.
[[nodiscard]] StoredRun read_checked_run(checkpoint::Reader& reader, const WorkunitInputs& inputs,
                                         const ScriptInputs& files);

/// Completes such a run with what only the script can give.
[[nodiscard]] Simulation resumed_simulation(StoredRun run, const WorkunitInputs& inputs,
                                            const cl_util::Engine& host);

}  // namespace starstream::nbody
