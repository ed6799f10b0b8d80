// The steps at which the host looks at a run's bodies.
#pragma once

#include <cstdint>

#include "nbody/simulation/model.hpp"

namespace starstream::nbody {

/// Whether the run reports its best step, and not its last.
[[nodiscard]] bool tracks_best(const Model& model);

/// The first step count whose state is scored for that, or one past the last. All later ones are.
[[nodiscard]] std::int64_t first_tracked_step(const Model& model);

/// Whether `MultiOutput` writes the state after `step` steps.
[[nodiscard]] bool is_snapshot_step(const Model& model, std::int64_t step);

/// The first step count after `step` that `MultiOutput` writes, or that ends the pass.
[[nodiscard]] std::int64_t next_snapshot_or_end(const Model& model, std::int64_t step);

}  // namespace starstream::nbody
