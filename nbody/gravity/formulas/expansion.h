// The field of distant cells, summed once for a whole group as a Taylor series about its centre:
// a(t) = A + G t + H t t / 2. A has the cells' quadrupoles, and G and H their monopoles.
// The offset t counts in a length near the group's extent, so that every term is an acceleration.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_EXPANSION_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_EXPANSION_H

#include "nbody/gravity/formulas/pair.h"

/// A (3); G as xx, yy, zz, xy, xz, yz; H / 2 as xxx, yyy, zzz, xxy, xxz, xyy, yyz, xzz, yzz, xyz.
#define SS_TERMS 19

/// Distant cell number k of a walk goes into partial sum k mod SS_SLICES.
#define SS_SLICES 64

/// The exponent field of that length, a power of two, for a group's squared extent.
SS_FN ss_u32 ss_series_exponent(float extent2) {
    return ((ss_float_bits(ss_maxf(extent2, SS_LENGTH_GRAIN * SS_LENGTH_GRAIN)) >> 23) + 127) / 2;
}

SS_FN void ss_add_distant(float* term, const SsCell* cell, const float* centre, float extent2, float eps2) {
    const SsPoint* point = &cell->point;
    const float d[3] = {ss_from(centre[0], point->high[0], point->low[0]),
                        ss_from(centre[1], point->high[1], point->low[1]),
                        ss_from(centre[2], point->high[2], point->low[2])};
    const float inv = ss_inv_distance(d, eps2, false);
    float u[3];
    ss_direction(u, d, inv);
    ss_add_multipole(term, cell, u, inv);
    for (int a = 0; a < 3; ++a) u[a] = ss_rounded(u[a], SS_RATIO_GRAIN);
    const float size = ss_bits_float(ss_series_exponent(extent2) << 23) * inv;

    // G_ij = m (3 u_i u_j - delta_ij) / s^3
    const float g = ss_rounded_product(point->mass * (inv * inv), size, SS_SERIES_GRAIN);
    const float xx = u[0] * u[0];
    const float yy = u[1] * u[1];
    const float zz = u[2] * u[2];
    const float xy = u[0] * u[1];
    const float g3 = 3.0F * g;
    term[3] += ss_fmaf(g3, xx, -g);
    term[4] += ss_fmaf(g3, yy, -g);
    term[5] += ss_fmaf(g3, zz, -g);
    term[6] = ss_fmaf(g3, xy, term[6]);
    term[7] = ss_fmaf(g3, u[0] * u[2], term[7]);
    term[8] = ss_fmaf(g3, u[1] * u[2], term[8]);

    // H_ijk = m [15 u_i u_j u_k - 3 (delta_ij u_k + delta_ik u_j + delta_jk u_i)] / s^4
    const float h = ss_rounded_product(g, size, SS_SERIES_GRAIN);
    const float hx = h * u[0];
    const float hy = h * u[1];
    const float hz = h * u[2];
    const float px = ss_fmaf(7.5F, xx, -1.5F);
    const float py = ss_fmaf(7.5F, yy, -1.5F);
    const float pz = ss_fmaf(7.5F, zz, -1.5F);
    term[9] = ss_fmaf(hx, px - 3.0F, term[9]);
    term[10] = ss_fmaf(hy, py - 3.0F, term[10]);
    term[11] = ss_fmaf(hz, pz - 3.0F, term[11]);
    term[12] = ss_fmaf(hy, px, term[12]);
    term[13] = ss_fmaf(hz, px, term[13]);
    term[14] = ss_fmaf(hx, py, term[14]);
    term[15] = ss_fmaf(hz, py, term[15]);
    term[16] = ss_fmaf(hx, pz, term[16]);
    term[17] = ss_fmaf(hy, pz, term[17]);
    term[18] = ss_fmaf(hz, 7.5F * xy, term[18]);
}

/// Adds one term's partial sums, by halves. `slice` is overwritten.
SS_FN float ss_join_slices(float* slice) {
    for (int i = 0; i < 32; ++i) slice[i] += slice[i + 32];
    for (int i = 0; i < 16; ++i) slice[i] += slice[i + 16];
    for (int i = 0; i < 8; ++i) slice[i] += slice[i + 8];
    for (int i = 0; i < 4; ++i) slice[i] += slice[i + 4];
    return ss_rounded((slice[0] + slice[2]) + (slice[1] + slice[3]), SS_SERIES_GRAIN);
}

SS_FN float ss_affine(float base, float x, float y, float z, const float* t) {
    return ss_fmaf(z, t[2], ss_fmaf(y, t[1], ss_fmaf(x, t[0], base)));
}

/// The series at an offset from the centre.
SS_FN void ss_evaluate_distant(float* a, const float* term, const float* offset, float extent2) {
    const float per_size = ss_bits_float((2 * 127 - ss_series_exponent(extent2)) << 23);
    const float t[3] = {ss_rounded_product(offset[0], per_size, SS_RATIO_GRAIN),
                        ss_rounded_product(offset[1], per_size, SS_RATIO_GRAIN),
                        ss_rounded_product(offset[2], per_size, SS_RATIO_GRAIN)};
    const float xx = ss_affine(term[3], term[9], term[12], term[13], t);
    const float yy = ss_affine(term[4], term[14], term[10], term[15], t);
    const float zz = ss_affine(term[5], term[16], term[17], term[11], t);
    const float xy = ss_affine(term[6], term[12], term[14], term[18], t);
    const float xz = ss_affine(term[7], term[13], term[18], term[16], t);
    const float yz = ss_affine(term[8], term[18], term[15], term[17], t);
    a[0] = ss_affine(term[0], xx, xy, xz, t);
    a[1] = ss_affine(term[1], xy, yy, yz, t);
    a[2] = ss_affine(term[2], xz, yz, zz, t);
}

#endif
