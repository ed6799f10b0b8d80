#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_COLUMNS_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_COLUMNS_H

#include "common/portable.h"

/// Vectors are stored as all x, then all y, then all z.
SS_FN SsVec3 ss_column_vector(SS_GLOBAL const double* columns, int count, int body) {
    return ss_vec3(columns[body], columns[count + body], columns[2 * count + body]);
}

#endif
