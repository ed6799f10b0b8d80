#pragma once

#include "common/simd.hpp"
#include "nbody/stepping/move.h"

namespace starstream::nbody {

/// Kicks, and perhaps drifts, one component of `count` bodies.
SS_SIMD_DECLARE(void move_component(const SsMove& move, double shift, const double* acceleration,
                                    double* position, double* velocity, int count))

}  // namespace starstream::nbody
