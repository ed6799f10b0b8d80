// When a run must stop to look at its bodies, and what it costs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nbody/context.hpp"

namespace starstream::nbody {

/// Whether the state after `step` steps is in the best-likelihood window.
[[nodiscard]] bool in_tracking_window(const Context& context, std::int64_t step);

/// Whether `MultiOutput` writes the state after `step` steps.
[[nodiscard]] bool is_snapshot_step(const Context& context, std::int64_t step);

/// The first step count after `step` that is tracked, is written or ends the pass.
[[nodiscard]] std::int64_t next_stop(const Context& context, bool tracking, std::int64_t step);

/// Roughly what a step takes on one CPU core with SIMD.
[[nodiscard]] double step_seconds(const Context& context, std::size_t bodies);

}  // namespace starstream::nbody
