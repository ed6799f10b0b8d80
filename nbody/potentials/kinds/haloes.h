// Potentials that are constant on the ellipsoids x Q x = m^2.
#ifndef STARSTREAM_NBODY_POTENTIALS_KINDS_HALOES_H
#define STARSTREAM_NBODY_POTENTIALS_KINDS_HALOES_H

#include "nbody/potentials/kinds/spheres.h"

/// Q x, where Q is diagonal.
SS_FN SsVec3 ss_stretch(SsPartRef p, SsVec3 x) { return ss_vec3(p->xx * x.x, p->yy * x.y, p->zz * x.z); }

/// Q x, where only Q_zz differs from the identity.
SS_FN SsVec3 ss_stretch_z(SsPartRef p, SsVec3 x) { return ss_vec3(x.x, x.y, p->zz * x.z); }

/// Q x.
SS_FN SsVec3 ss_shear(SsPartRef p, SsVec3 x) {
    return ss_vec3(ss_fma(p->xx, x.x, p->xy * x.y), ss_fma(p->yy, x.y, p->xy * x.x), p->zz * x.z);
}

/// m^2, but no less than where rounding would spoil the NFW formula's fifth digit.
SS_FN double ss_nfw_radius2(SsPartRef p, SsVec3 x) {
    return ss_max(0x1p-34 * p->a2, ss_dot(ss_stretch(p, x), x));
}

/// The NFW potential with m in place of r.
SS_FN SsVec3 ss_add_nfw(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_multiple(sum, -ss_nfw_pull(p, ss_nfw_radius2(p, x)), ss_stretch(p, x));
}
SS_FN double ss_nfw_density(SsPartRef p, SsVec3 x) {
    const double m2 = ss_nfw_radius2(p, x);
    const SsVec3 q = ss_stretch(p, x);
    const double slope2 = (ss_dot(q, q) + SS_TINY_SQUARE) / (ss_dot(q, x) + SS_TINY_SQUARE);  // |grad m|^2
    const double flattening = ss_fma(-3.0, slope2, p->xx + p->yy + p->zz);
    return slope2 * ss_nfw_profile(p, m2) + flattening * (0.25 / SS_PI) * ss_nfw_pull(p, m2);
}

/// Phi = (mass / 2) ln(a^2 + m^2), from q = Q x. Here `mass` is the square of the circular speed far out.
SS_FN SsVec3 ss_add_any_logarithmic(SsVec3 sum, SsPartRef p, SsVec3 q, SsVec3 x) {
    return ss_add_multiple(sum, -p->mass / ss_add_dot(p->a2, q, x), q);
}
SS_FN double ss_any_logarithmic_density(SsPartRef p, SsVec3 q, SsVec3 x) {
    const double d = ss_add_dot(p->a2, q, x);
    return p->mass * (0.25 / SS_PI) * ss_fma(d, p->xx + p->yy + p->zz, -2.0 * ss_dot(q, q)) / (d * d);
}

SS_FN SsVec3 ss_add_logarithmic(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_any_logarithmic(sum, p, ss_stretch_z(p, x), x);
}
SS_FN double ss_logarithmic_density(SsPartRef p, SsVec3 x) {
    return ss_any_logarithmic_density(p, ss_stretch_z(p, x), x);
}

SS_FN SsVec3 ss_add_triaxial(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_any_logarithmic(sum, p, ss_shear(p, x), x);
}
SS_FN double ss_triaxial_density(SsPartRef p, SsVec3 x) {
    return ss_any_logarithmic_density(p, ss_shear(p, x), x);
}

/// Phi = m^2 / 2, with the squared frequencies in Q.
SS_FN SsVec3 ss_add_oscillator(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_subtract(sum, ss_stretch(p, x));
}
SS_FN double ss_oscillator_density(SsPartRef p, SsVec3 x) {
    (void)x;
    return (p->xx + p->yy + p->zz) * (0.25 / SS_PI);
}

#endif
