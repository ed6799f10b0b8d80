// The loops behind Field, one copy for each instruction set.
#pragma once

#include <cstddef>

#include "common/simd.hpp"
#include "nbody/potentials/field_constants.h"

namespace starstream::nbody {

struct FieldPoints {
    const double* x;
    const double* y;
    const double* z;
    std::size_t count;
};

SS_SIMD_DECLARE(void add_field(const SsField& field, const SsFieldStep& step, const double* table,
                               FieldPoints points, double* ax, double* ay, double* az))
SS_SIMD_DECLARE(void find_density(const SsField& field, const SsFieldStep& step, FieldPoints points,
                                  double* rho))

}  // namespace starstream::nbody
