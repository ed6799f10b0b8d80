#pragma once

#include "common/simd.hpp"
#include "nbody/gravity/formulas/records.h"

namespace starstream::bench {

/// Sums `count` sources on SS_GROUP_SIZE targets. The result keeps the work from being dropped.
SS_SIMD_DECLARE(float sum_pairs(const SsPoint* sources, int count))

}  // namespace starstream::bench
