#include "nbody/simulation/stops.hpp"

#include <algorithm>

namespace starstream::nbody {
namespace {

std::int64_t snapshot_period(const Model& model) {
    return std::max<std::int64_t>(model.output.output_frequency, 1);
}

}  // namespace

bool tracks_best(const Model& model) { return model.observation.use_best_likelihood && model.data; }

bool is_tracked_step(const Model& model, std::int64_t step) {
    return tracks_best(model) && step > 0 &&
           static_cast<double>(step) / static_cast<double>(model.dynamics.steps) >=
               model.observation.best_likelihood_start;
}

bool is_snapshot_step(const Model& model, std::int64_t step) {
    return model.output.multi_output && step < model.dynamics.steps &&
           (step + 1) % snapshot_period(model) == 0;
}

std::int64_t next_snapshot_or_end(const Model& model, std::int64_t step) {
    if (!model.output.multi_output) return model.dynamics.steps;
    const std::int64_t period = snapshot_period(model);
    return std::min(model.dynamics.steps, step + (period - (step + 1) % period));
}

std::int64_t next_stop(const Model& model, std::int64_t step) {
    std::int64_t stop = next_snapshot_or_end(model, step);
    // Bisection, so that the window's rounding is decided in one place.
    for (std::int64_t before = step; tracks_best(model) && stop - before > 1;) {
        const std::int64_t middle = before + (stop - before) / 2;
        (is_tracked_step(model, middle) ? stop : before) = middle;
    }
    return stop;
}

}  // namespace starstream::nbody
