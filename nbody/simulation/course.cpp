#include "nbody/simulation/course.hpp"

#include <algorithm>

namespace starstream::nbody {
namespace {

std::int64_t snapshot_period(const Context& context) {
    return std::max<std::int64_t>(context.output_frequency, 1);
}

}  // namespace

bool in_tracking_window(const Context& context, std::int64_t step) {
    return step > 0 &&
           static_cast<double>(step) / static_cast<double>(context.steps) >= context.best_likelihood_start;
}

bool is_snapshot_step(const Context& context, std::int64_t step) {
    return context.multi_output && step < context.steps && (step + 1) % snapshot_period(context) == 0;
}

std::int64_t next_stop(const Context& context, bool tracking, std::int64_t step) {
    std::int64_t stop = context.steps;
    if (context.multi_output) {
        const std::int64_t period = snapshot_period(context);
        stop = std::min(stop, step + (period - (step + 1) % period));
    }
    // Bisection, so that the window's rounding is decided in one place.
    for (std::int64_t before = step; tracking && stop - before > 1;) {
        const std::int64_t middle = before + (stop - before) / 2;
        (in_tracking_window(context, middle) ? stop : before) = middle;
    }
    return stop;
}

double step_seconds(const Context& context, std::size_t bodies) {
    constexpr double overhead = 2e-6;
    constexpr double exact_pair = 1.5e-9;
    constexpr double tree_pair = 3e-10;
    constexpr double tree_pairs_per_body = 1500;
    constexpr double field = 3e-8;
    const auto n = static_cast<double>(bodies);
    const bool exact = context.criterion == Criterion::exact || context.theta == 0;
    return overhead + n * (field + (exact ? n * exact_pair : std::min(n, tree_pairs_per_body) * tree_pair));
}

}  // namespace starstream::nbody
