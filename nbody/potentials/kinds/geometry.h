// The small pieces of vector algebra that the formulas share.
#ifndef STARSTREAM_NBODY_POTENTIALS_KINDS_GEOMETRY_H
#define STARSTREAM_NBODY_POTENTIALS_KINDS_GEOMETRY_H

#include "common/elementary.h"
#include "nbody/potentials/kinds/constants.h"

/// Inside this radius, in kpc, a workunit's formula that divides by r takes this value for it.
#define SS_LEAST_RADIUS 0x1p-8

/// A squared length that changes no sum, but makes a pull at x = 0 come to 0 and not NaN.
#define SS_TINY_SQUARE 0x1p-600

/// sum + k x.
SS_FN SsVec3 ss_add_multiple(SsVec3 sum, double k, SsVec3 x) {
    return ss_vec3(ss_fma(k, x.x, sum.x), ss_fma(k, x.y, sum.y), ss_fma(k, x.z, sum.z));
}

/// Adds -radial (x, y, 0) - vertical (0, 0, z).
SS_FN SsVec3 ss_add_cylindrical(SsVec3 sum, double radial, double vertical, SsVec3 x) {
    return ss_vec3(ss_fma(-radial, x.x, sum.x), ss_fma(-radial, x.y, sum.y), ss_fma(-vertical, x.z, sum.z));
}

/// start + a . b.
SS_FN double ss_add_dot(double start, SsVec3 a, SsVec3 b) {
    return ss_fma(a.z, b.z, ss_fma(a.y, b.y, ss_fma(a.x, b.x, start)));
}

/// R^2 = x^2 + y^2.
SS_FN double ss_cylinder2(SsVec3 x) { return ss_fma(x.y, x.y, x.x * x.x); }

/// |x|^2, but no less than the square of the least radius.
SS_FN double ss_radius2(SsVec3 x) {
    return ss_max(SS_LEAST_RADIUS * SS_LEAST_RADIUS, ss_fma(x.z, x.z, ss_cylinder2(x)));
}

/// |x|^2 for the models that have no least radius.
SS_FN double ss_nonzero_radius2(SsVec3 x) { return ss_add_dot(SS_TINY_SQUARE, x, x); }

/// x turned about the z axis by the angle of this cosine and sine.
SS_FN SsVec3 ss_turn(SsVec3 x, double cosine, double sine) {
    return ss_vec3(ss_fma(x.x, cosine, -(x.y * sine)), ss_fma(x.x, sine, x.y * cosine), x.z);
}

#endif
