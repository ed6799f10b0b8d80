#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cl_util/engine.hpp"
#include "nbody/simulation/inputs.hpp"
#include "nbody/simulation/observatory.hpp"
#include "nbody/simulation/run_state.hpp"
#include "nbody/stepping/stepper.hpp"

namespace starstream::nbody {

/// Runs the script's set-up, and notes the starting virial ratio.
[[nodiscard]] RunState starting_state(const Script& script, ThreadPool& threads);

/// Takes a RunState through its passes. The stepper may be ahead of the state that the host holds,
/// but only by steps at which nothing was tracked or written; so it can be dropped at any time.
class Evolution {
public:
    /// `inputs` and `engine` must outlive it. Call drop_stepper() before the engine changes.
    Evolution(const SimulationInputs& inputs, const cl_util::Engine& engine, RunState state);

    /// The state that the host holds, and the same brought up to date.
    [[nodiscard]] const RunState& state() const { return state_; }
    const RunState& synchronise();
    void set_script_inputs(std::vector<ScriptInput> inputs) { state_.script_inputs = std::move(inputs); }

    [[nodiscard]] const Observatory& observatory() const { return observatory_; }
    [[nodiscard]] std::int64_t step() const { return step_; }
    [[nodiscard]] double steps_done() const;
    [[nodiscard]] double steps_left() const;  ///< at most: calibration may settle early

    /// The bodies at the best tracked step, or else at the step that the host holds.
    [[nodiscard]] std::vector<Body> reported_bodies() const;

    /// Makes the stepper unless there is one or the run is finished.
    void start_stepper();
    /// Goes back to the state that the host holds.
    void drop_stepper();

    /// Takes up to `most` steps, to the next at which the host has work, does that work, and returns
    /// the number taken.
    std::int64_t advance(std::int64_t most);
    void wait();
    [[nodiscard]] std::vector<cl_util::KernelTime> take_profile();

private:
    [[nodiscard]] const Context& context() const { return state_.workunit.context; }
    [[nodiscard]] bool tracking() const;
    [[nodiscard]] bool may_repeat() const;
    [[nodiscard]] double score_of(std::span<const Body> bodies) const;
    void write_snapshots();
    void track();
    void end_pass();

    const SimulationInputs& inputs_;
    const cl_util::Engine& engine_;
    RunState state_;
    Observatory observatory_;
    double best_score_ = worst_score;
    std::int64_t step_;  ///< the stepper's
    std::unique_ptr<Stepper> stepper_;
    std::vector<cl_util::KernelTime> profile_;  ///< of the last stepper that ended a pass
};

}  // namespace starstream::nbody
