#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cl_util/engine.hpp"
#include "nbody/scoring/scorer.hpp"
#include "nbody/simulation/model.hpp"
#include "nbody/simulation/run_state.hpp"
#include "nbody/stepping/stepper.hpp"

namespace starstream::nbody {

/// What a run reports: its best tracked step, or else its latest.
struct Outcome {
    std::int64_t step = 0;
    double time = 0;  ///< Gyr
    bool tracked = false;
    std::vector<Body> bodies;
    std::optional<Histogram> histogram;  ///< if the model has a grid
    std::optional<Score> score;          ///< if it has data
};

/// One model's run, as the host holds it. It takes no step itself: a Batch brings it each state that
/// it must see.
class Simulation {
public:
    /// Validates the model. Only the threads and the SIMD level of `host` are used.
    Simulation(Model model, const cl_util::Engine& host);

    /// A run that goes on from `state`.
    Simulation(Model model, const cl_util::Engine& host, RunState state);

    /// Its bodies are those of state().
    [[nodiscard]] const Model& model() const { return model_; }
    [[nodiscard]] const RunState& state() const { return state_; }
    [[nodiscard]] ThreadPool& threads() const { return *threads_; }

    /// The steps in all passes, at most: calibration may settle early.
    [[nodiscard]] double total_steps() const;

    /// Of the present bodies. They throw HistogramError without a grid, and without data.
    [[nodiscard]] Histogram histogram() const { return histogram_of(model_.bodies, *threads_); }
    [[nodiscard]] Score score() const { return score_of(histogram()); }

    [[nodiscard]] Outcome outcome() const;

    /// Empty without data.
    [[nodiscard]] const std::optional<Scorer>& scorer() const { return scorer_; }

    /// That of state().best_step, if there is one.
    [[nodiscard]] double tracked_score() const { return best_score_; }

    /// What a stepper needs to go on from here.
    [[nodiscard]] Start start() const;

    /// Takes the bodies from a stepper's member, which has taken `step` steps of this pass.
    void read(Stepper& stepper, Stepper::Member member, std::int64_t step);

    /// Scores the member's views, of which the last is after `step` steps. Doing so twice changes nothing.
    void track(Stepper& stepper, Stepper::Member member, std::int64_t step);

    /// Call it after the pass's last step. It ends the run, or goes back to step 0 of another pass.
    void end_pass();

private:
    [[nodiscard]] bool may_repeat() const;
    [[nodiscard]] double time_of(std::int64_t step) const;
    [[nodiscard]] std::vector<Body> reported_bodies() const;
    [[nodiscard]] Histogram histogram_of(std::span<const Body> bodies, ThreadPool& threads) const;
    [[nodiscard]] Score score_of(const Histogram& histogram) const;

    Model model_;
    std::shared_ptr<ThreadPool> threads_;
    Simd simd_;
    RunState state_;
    std::optional<Scorer> scorer_;
    double best_score_ = worst_score;

    /// A thread's room for the stars of a view. Made anew in each track(), its page faults would dominate.
    struct Workspace {
        std::vector<SsPhase> phases;
        std::vector<Body> stars;
    };
    std::vector<Workspace> workspaces_;
};

}  // namespace starstream::nbody
