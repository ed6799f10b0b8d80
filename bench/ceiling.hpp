#pragma once

#include "cl_util/engine.hpp"

namespace starstream::bench {

/// Pairs per second of the tree's point formula alone: every lane busy, and no lists to make.
[[nodiscard]] double pair_ceiling(const cl_util::Engine& engine);

}  // namespace starstream::bench
