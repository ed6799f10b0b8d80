#include "nbody/simulation/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <mutex>
#include <utility>

#include "common/log.hpp"
#include "nbody/present_time.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/simulation/stops.hpp"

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

Simulation::Simulation(Model model, const cl_util::Engine& host) : Simulation(std::move(model), host, {}) {
    state_.present_time = first_present_time(model_.dynamics, model_.observation);
}

Simulation::Simulation(Model model, const cl_util::Engine& host, RunState state)
    : model_(std::move(model)), threads_(host.threads), simd_(host.simd), state_(std::move(state)) {
    validate(model_);
    try {
        if (model_.data && model_.grid) scorer_.emplace(*model_.data, model_.observation, *model_.grid);
    } catch (const InputError& error) {
        throw HistogramError(error.what());
    }
    if (state_.step == 0 && may_repeat()) store(model_.bodies, state_.initial);
    if (state_.best_step > 0)
        best_score_ = std::abs(score_of(histogram_of(reported_bodies(), *threads_)).total);
}

bool Simulation::may_repeat() const {
    return tracks_best(model_) && state_.pass < model_.observation.calibration_runs &&
           bar_pattern_speed(model_.field);
}

double Simulation::total_steps() const {
    const std::int64_t repeats =
        may_repeat() && !state_.finished ? model_.observation.calibration_runs : state_.pass;
    return static_cast<double>(repeats + 1) * static_cast<double>(model_.dynamics.steps);
}

double Simulation::time_of(std::int64_t step) const {
    const Dynamics& dynamics = model_.dynamics;
    if (step == dynamics.steps) return dynamics.time_evolve;
    return static_cast<double>(step) / static_cast<double>(dynamics.steps) * dynamics.time_evolve;
}

std::vector<Body> Simulation::reported_bodies() const {
    std::vector<Body> bodies = model_.bodies;
    recall(state_.best, bodies);
    return bodies;
}

Histogram Simulation::histogram_of(std::span<const Body> bodies, ThreadPool& threads) const {
    if (!model_.grid) throw HistogramError("a histogram needs a grid, such as a working makeHistogram gives");
    std::span<const LambdaRange> data_ranges;
    if (scorer_) data_ranges = scorer_->data().ranges;
    return make_histogram(bodies, model_.observation, *model_.grid, threads, simd_, data_ranges);
}

Score Simulation::score_of(const Histogram& histogram) const {
    if (!scorer_) throw HistogramError("a score needs a data histogram");
    return scorer_->score_simulation(histogram, model_.bodies.size());
}

Outcome Simulation::outcome() const {
    Outcome outcome;
    outcome.tracked = state_.best_step > 0;
    outcome.step = outcome.tracked ? state_.best_step : state_.step;
    outcome.time = time_of(outcome.step);
    outcome.bodies = reported_bodies();
    if (model_.grid) {
        outcome.histogram = histogram_of(outcome.bodies, *threads_);
        if (scorer_) outcome.score = score_of(*outcome.histogram);
    }
    return outcome;
}

Start Simulation::start() const {
    return {model_.dynamics, model_.field, state_.present_time, model_.bodies, state_.step, &state_.window};
}

void Simulation::read(Stepper& stepper, Stepper::Member member, std::int64_t step) {
    stepper.read(member, model_.bodies, &state_.window);
    state_.step = step;
}

// Several views are scored side by side while the next is read, and one alone by all the threads.
void Simulation::track(Stepper& stepper, Stepper::Member member, std::int64_t step) {
    const std::size_t views = stepper.views(member);
    if (views == 0) return;
    const auto is_star = [](const Body& body) { return !body.dark(); };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(model_.bodies, is_star));

    workspaces_.resize(threads_->size());
    std::vector<double> scores(views, worst_score);
    std::mutex reading;
    const auto score = [&](std::size_t view, int thread, ThreadPool& threads) {
        auto& [phases, stars] = workspaces_[thread];
        if (stars.empty()) {
            stars.reserve(count);
            std::ranges::copy_if(model_.bodies, std::back_inserter(stars), is_star);
            phases.resize(count);
        }
        {
            const std::scoped_lock lock(reading);
            stepper.read_stars(member, view, phases);
        }
        for (std::size_t i = 0; i < count; ++i) {
            const auto& [position, velocity] = phases[i];
            if (!is_finite(position) || !is_finite(velocity)) return;  // the next read() says so
            stars[i].position = position;
            stars[i].velocity = velocity;
        }
        scores[view] = std::abs(score_of(histogram_of(stars, threads)).total);
    };
    if (views == 1) {
        score(0, 0, *threads_);
    } else {
        threads_->for_each(views, [&](std::size_t view, int thread) {
            ThreadPool alone(1);
            score(view, thread, alone);
        });
    }

    const auto best = static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin());
    if (!(scores[best] < best_score_)) return;
    stepper.read_view(member, best, state_.best);
    state_.best_step = step - static_cast<std::int64_t>(views - 1 - best);
    best_score_ = scores[best];
}

void Simulation::end_pass() {
    workspaces_.clear();
    // With no best step to go by, or the same present time, every later pass would repeat this one.
    const bool calibrated = may_repeat() && state_.best_step > 0 && !state_.initial.empty();
    const double present = calibrated ? time_of(state_.best_step) : state_.present_time;
    if (present == state_.present_time) {
        state_.finished = true;
    } else {
        log::note(fmt::format("Calibration run {} of {} fits best at {:.6f} Gyr", state_.pass + 1,
                              model_.observation.calibration_runs, present));
        recall(state_.initial, model_.bodies);
        ++state_.pass;
        state_.present_time = present;
        state_.step = 0;
        state_.window = {};
        state_.best_step = 0;
        state_.best.clear();
        best_score_ = worst_score;
    }
    if (state_.finished || !may_repeat()) state_.initial = std::vector<PhasePoint>();
}

}  // namespace starstream::nbody
