#include "nbody/simulation/stops.hpp"

#include <algorithm>

namespace starstream::nbody {
namespace {

std::int64_t snapshot_period(const Model& model) {
    return std::max<std::int64_t>(model.output.output_frequency, 1);
}

}  // namespace

bool tracks_best(const Model& model) { return model.observation.use_best_likelihood && model.data; }

std::int64_t first_tracked_step(const Model& model) {
    const auto steps = static_cast<double>(model.dynamics.steps);
    std::int64_t tracked = model.dynamics.steps + 1;
    // Bisection, so that the rounding is that of the comparison alone.
    for (std::int64_t before = 0; tracks_best(model) && tracked - before > 1;) {
        const std::int64_t middle = before + (tracked - before) / 2;
        (static_cast<double>(middle) / steps >= model.observation.best_likelihood_start ? tracked : before) =
            middle;
    }
    return tracked;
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

}  // namespace starstream::nbody
