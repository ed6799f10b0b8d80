// The direct sum: every body in index order, in double precision.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_DIRECT_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_DIRECT_H

#include "common/portable.h"

/// Adds the Plummer-softened pull of `mass` at offset `d` kpc, with G = 1.
SS_FN SsVec3 ss_add_direct(SsVec3 sum, SsVec3 d, double mass, double eps2) {
    const double s2 = ss_dot(d, d) + eps2;
    return ss_add(sum, ss_scale(d, mass / (s2 * ss_sqrt(s2))));
}

#endif
