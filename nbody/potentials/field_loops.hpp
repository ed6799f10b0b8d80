// The loops behind Field, one copy for each instruction set.
#pragma once

#include <cstddef>

#include "common/simd.hpp"
#include "nbody/potentials/kinds/constants.h"

namespace starstream::nbody {

struct FieldPoints {
    const double* x;
    const double* y;
    const double* z;
    std::size_t count;
};

struct FieldParts {
    const SsPart* parts;
    const double* const* tables;
    std::size_t count;
    const double* motion;
};

SS_SIMD_DECLARE(void add_field(const FieldParts& field, FieldPoints points, double* ax, double* ay,
                               double* az))
SS_SIMD_DECLARE(void find_density(const FieldParts& field, FieldPoints points, double* rho))
SS_SIMD_DECLARE(SsVec3 field_at(const FieldParts& field, SsVec3 x))

}  // namespace starstream::nbody
