// The Plummer-softened pull of a point and of a cell, with G = 1. Each rounding is part of the
// result: regrouping a product changes the bits.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_PAIR_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_PAIR_H

#include "nbody/gravity/formulas/grains.h"

/// 1 / sqrt(x) to 1e-6, for a normal x > 0. Hardware estimates differ between vendors, so an integer
/// guess (Lomont 2003), good to 3.5%, is corrected by a Chebyshev fit of (1 - e)^(-1/2).
SS_LANE_FN SsReal ss_inv_sqrt(SsReal x) {
    const SsReal guess = ss_bits_float(0x5f375a86U - (ss_float_bits(x) >> 1));
    const SsReal e = ss_fmaf(-(x * guess), guess, 1.0F);
    return guess * ss_fmaf(ss_fmaf(ss_fmaf(0.313969F, e, 0.376311F), e, 0.49999825F), e, 0.99999922F);
}

/// 1 / sqrt(x) to 2e-5, in two operations fewer. The guess is scaled so that the quadratic in
/// x guess^2 that corrects it has a leading coefficient of 1.
SS_LANE_FN SsReal ss_fast_inv_sqrt(SsReal x) {
    const SsReal guess = ss_bits_float(0x5f111000U - (ss_float_bits(x) >> 1));
    const SsReal e = ss_fmaf(x * guess, guess, -1.12665254F);
    return guess * ss_fmaf(e, e, 1.0131728F);
}

/// 1 / s, where s^2 = |d|^2 + eps2.
SS_LANE_FN SsReal ss_inv_distance(const SsReal* d, float eps2, bool compact) {
    const SsReal s2 = ss_fmaf(d[2], d[2], ss_fmaf(d[1], d[1], ss_fmaf(d[0], d[0], eps2)));
    return compact ? ss_fast_inv_sqrt(s2) : ss_inv_sqrt(s2);
}

/// A point as the near sums take it: for a compact group (see ss_is_compact), from the group's origin.
SS_FN SsPoint ss_near_form(SsPoint point, const float* origin, bool compact) {
    for (int a = 0; a < 3; ++a) {
        point.high[a] = compact ? ss_from(origin[a], point.high[a], point.low[a]) : point.high[a];
    }
    return point;
}

/// The offset d of a source from the target at high + low, both in their ss_near_form.
SS_LANE_FN void ss_offset(SsReal* d, const SsPoint* source, const SsReal* high, const SsReal* low,
                          bool compact) {
    for (int a = 0; a < 3; ++a) {
        d[a] = source->high[a] - high[a];
        if (!compact) d[a] = d[a] + (source->low[a] - low[a]);
    }
}

/// Adds m d / s^3, and returns m / s^3.
SS_LANE_FN SsReal ss_add_point(SsReal* sum, const SsPoint* source, const SsReal* high, const SsReal* low,
                               float eps2, bool compact) {
    SsReal d[3];
    ss_offset(d, source, high, low, compact);
    const SsReal inv = ss_inv_distance(d, eps2, compact);
    const SsReal pull = ss_rounded_product(source->mass * inv, inv * inv, SS_PULL_GRAIN);
    sum[0] = ss_fmaf(pull, d[0], sum[0]);
    sum[1] = ss_fmaf(pull, d[1], sum[1]);
    sum[2] = ss_fmaf(pull, d[2], sum[2]);
    return pull;
}

/// u = d / s.
SS_LANE_FN void ss_direction(SsReal* u, const SsReal* d, SsReal inv) {
    for (int a = 0; a < 3; ++a) u[a] = ss_rounded_product(d[a], inv, SS_DIRECTION_GRAIN);
}

/// Adds m u / s^2 + [(5/2 u.N u - tr N / 2) u - N u] / s^4, with u = d / s and N = 3 sum m y y: the
/// softened pull to second order in y. The trace matters wherever the softening does.
SS_LANE_FN void ss_add_multipole(SsReal* sum, const SsCell* cell, const SsReal* u, SsReal inv) {
    const float* n = cell->moment;
    const SsReal x = ss_fmaf(n[4], u[2], ss_fmaf(n[3], u[1], n[0] * u[0]));
    const SsReal y = ss_fmaf(n[5], u[2], ss_fmaf(n[1], u[1], n[3] * u[0]));
    const SsReal z = ss_fmaf(n[2], u[2], ss_fmaf(n[5], u[1], n[4] * u[0]));
    const SsReal along = ss_fmaf(z, u[2], ss_fmaf(y, u[1], x * u[0]));
    const SsReal inv2 = inv * inv;
    // However much of the mass cancels here, 2^-48 of it is the grain of the rest.
    const SsReal radial = ss_fmaf(ss_fmaf(2.5F, along, -cell->point.spread), inv2, cell->point.mass);
    const float bias = ss_bias(SS_WEIGHT_GRAIN);
    sum[0] = ss_fmaf(inv2, ss_fmaf(radial, u[0], ss_fmaf(-inv2, x, bias)) - bias, sum[0]);
    sum[1] = ss_fmaf(inv2, ss_fmaf(radial, u[1], ss_fmaf(-inv2, y, bias)) - bias, sum[1]);
    sum[2] = ss_fmaf(inv2, ss_fmaf(radial, u[2], ss_fmaf(-inv2, z, bias)) - bias, sum[2]);
}

/// `centre` is the cell's point, or for a compact group that point from the group's origin.
SS_LANE_FN void ss_add_cell(SsReal* sum, const SsPoint* centre, const SsCell* cell, const SsReal* high,
                            const SsReal* low, float eps2, bool compact) {
    SsReal d[3];
    ss_offset(d, centre, high, low, compact);
    const SsReal inv = ss_inv_distance(d, eps2, compact);
    SsReal u[3];
    ss_direction(u, d, inv);
    ss_add_multipole(sum, cell, u, inv);
}

#endif
