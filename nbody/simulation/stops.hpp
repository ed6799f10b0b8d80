// The steps at which a run must stop, so that the host can look at its bodies.
#pragma once

#include <cstdint>

#include "nbody/simulation/model.hpp"

namespace starstream::nbody {

/// Whether the run reports its best step, and not its last.
[[nodiscard]] bool tracks_best(const Model& model);

/// Whether the state after `step` steps is scored for that.
[[nodiscard]] bool is_tracked_step(const Model& model, std::int64_t step);

/// Whether `MultiOutput` writes the state after `step` steps.
[[nodiscard]] bool is_snapshot_step(const Model& model, std::int64_t step);

/// The first step count after `step` that `MultiOutput` writes, or that ends the pass.
[[nodiscard]] std::int64_t next_snapshot_or_end(const Model& model, std::int64_t step);

/// The first step count after `step` that is tracked, is written or ends the pass.
[[nodiscard]] std::int64_t next_stop(const Model& model, std::int64_t step);

}  // namespace starstream::nbody
