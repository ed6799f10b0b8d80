#include "nbody/simulation/evolution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/log.hpp"
#include "nbody/initial_conditions/virial.hpp"
#include "nbody/simulation/course.hpp"
#include "nbody/simulation/snapshots.hpp"

namespace starstream::nbody {
namespace {

void store(std::span<const Body> bodies, std::vector<PhasePoint>& points) {
    points.resize(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) points[i] = {bodies[i].position, bodies[i].velocity};
}

void recall(std::span<const PhasePoint> points, std::span<Body> bodies) {
    for (std::size_t i = 0; i < points.size(); ++i) {
        bodies[i].position = points[i].position;
        bodies[i].velocity = points[i].velocity;
    }
}

}  // namespace

RunState starting_state(const Script& script, ThreadPool& threads) {
    Script with_threads = script;
    with_threads.threads = &threads;
    RunState state;
    state.workunit = load_workunit(with_threads);
    state.present_time = first_present_time(state.workunit.context);
    report_virial_ratios(state.workunit.bodies, state.workunit.context.softening);
    return state;
}

Evolution::Evolution(const SimulationInputs& inputs, const cl_util::Engine& engine, RunState state)
    : inputs_(inputs),
      engine_(engine),
      state_(std::move(state)),
      observatory_(inputs, state_.workunit),
      step_(state_.step) {
    if (state_.step == 0 && may_repeat()) store(state_.workunit.bodies, state_.initial);
    if (state_.best_step > 0) best_score_ = score_of(reported_bodies());
    check_snapshots(inputs, context(), step_);
}

bool Evolution::tracking() const { return context().use_best_likelihood && observatory_.has_data(); }

bool Evolution::may_repeat() const {
    return tracking() && state_.pass < context().calibration_runs &&
           bar_pattern_speed(external_field(state_.workunit.field, context()));
}

double Evolution::steps_done() const {
    return static_cast<double>(state_.pass) * static_cast<double>(context().steps) +
           static_cast<double>(step_);
}

double Evolution::steps_left() const {
    if (state_.finished) return 0;
    const auto passes = static_cast<double>(may_repeat() ? context().calibration_runs - state_.pass : 0);
    return passes * static_cast<double>(context().steps) + static_cast<double>(context().steps - step_);
}

std::vector<Body> Evolution::reported_bodies() const {
    std::vector<Body> bodies = state_.workunit.bodies;
    recall(state_.best, bodies);
    return bodies;
}

const RunState& Evolution::synchronise() {
    if (state_.step != step_) {
        stepper_->read(state_.workunit.bodies);
        state_.step = step_;
    }
    return state_;
}

void Evolution::start_stepper() {
    if (stepper_ || state_.finished) return;
    const Workunit& workunit = state_.workunit;
    cl_util::Engine engine = engine_;
    if (workunit.field.function && engine.gpu) {
        log::note("A Lua function as the potential needs the CPU; running there");
        engine.gpu = nullptr;
    }
    stepper_ = make_stepper(engine, context(), external_field(workunit.field, context()), state_.present_time,
                            workunit.bodies, step_);
}

void Evolution::drop_stepper() {
    stepper_.reset();
    step_ = state_.step;
}

std::int64_t Evolution::advance(std::int64_t most) {
    if (state_.finished) return 0;
    write_snapshots();
    const std::int64_t steps = std::min(most, next_stop(context(), tracking(), step_) - step_);
    if (steps > 0) {
        start_stepper();
        stepper_->advance(steps);
        step_ += steps;
        if (tracking() && in_tracking_window(context(), step_)) track();
    }
    if (step_ >= context().steps) end_pass();
    return steps;
}

void Evolution::wait() {
    if (stepper_) stepper_->wait();
}

std::vector<cl_util::KernelTime> Evolution::take_profile() {
    return stepper_ ? stepper_->take_profile() : std::exchange(profile_, {});
}

double Evolution::score_of(std::span<const Body> bodies) const {
    return std::abs(observatory_.score(observatory_.histogram(bodies, engine_)).total);
}

// A snapshot is written before the step that follows it, so no checkpoint is ever past a missing one.
void Evolution::write_snapshots() {
    if (!inputs_.snapshot_path) return;
    const auto write = [&](const std::string& path) {
        write_body_file(path, synchronise().workunit.bodies, observatory_.body_format(), *engine_.threads);
    };
    if (context().initial_output && state_.pass == 0 && step_ == 0) write(claim_initial_output(inputs_));
    if (is_snapshot_step(context(), step_)) write(claim_snapshot(inputs_, step_));
}

void Evolution::track() {
    const std::span<const Body> bodies = synchronise().workunit.bodies;
    const double score = score_of(bodies);
    if (score >= best_score_) return;
    store(bodies, state_.best);
    state_.best_step = step_;
    best_score_ = score;
}

void Evolution::end_pass() {
    synchronise();
    if (stepper_) profile_ = stepper_->take_profile();
    stepper_.reset();

    // With no best step to go by, or the same present time, every later pass would repeat this one.
    const bool calibrated = may_repeat() && state_.best_step > 0 && !state_.initial.empty();
    const double present =
        calibrated ? calibrated_present_time(context(), state_.best_step) : state_.present_time;
    if (present == state_.present_time) {
        state_.finished = true;
    } else {
        log::note(fmt::format("Calibration run {} of {} fits best at {:.6f} Gyr", state_.pass + 1,
                              context().calibration_runs, present));
        recall(state_.initial, state_.workunit.bodies);
        ++state_.pass;
        state_.present_time = present;
        state_.step = step_ = 0;
        state_.best_step = 0;
        state_.best.clear();
        best_score_ = worst_score;
    }
    if (state_.finished || !may_repeat()) state_.initial = std::vector<PhasePoint>();
}

}  // namespace starstream::nbody
