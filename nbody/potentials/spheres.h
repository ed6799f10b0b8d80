// Spherical models. Each function gives M(<r) / r^3 from r2 = |x|^2; the acceleration is minus that times x.
#ifndef STARSTREAM_NBODY_POTENTIALS_SPHERES_H
#define STARSTREAM_NBODY_POTENTIALS_SPHERES_H

#include "common/elementary.h"
#include "nbody/potentials/field_constants.h"

/// sum + k x.
SS_FN SsVec3 ss_add_multiple(SsVec3 sum, double k, SsVec3 x) {
    return ss_vec3(ss_fma(k, x.x, sum.x), ss_fma(k, x.y, sum.y), ss_fma(k, x.z, sum.z));
}

/// start + a . b.
SS_FN double ss_add_dot(double start, SsVec3 a, SsVec3 b) {
    return ss_fma(a.z, b.z, ss_fma(a.y, b.y, ss_fma(a.x, b.x, start)));
}

/// |x|^2, but no less than the square of the least radius.
SS_FN double ss_radius2(SsVec3 x) {
    return ss_max(SS_LEAST_RADIUS * SS_LEAST_RADIUS, ss_fma(x.z, x.z, ss_fma(x.y, x.y, x.x * x.x)));
}

/// |x|^2 for the models that have no least radius. Its floor only makes their pull at x = 0 come to 0.
SS_FN double ss_nonzero_radius2(SsVec3 x) { return ss_add_dot(0x1p-600, x, x); }

/// Hernquist (1990): M(<r) = M r^2 / (r + a)^2.
SS_FN double ss_hernquist_pull(double mass, double a, double r2) {
    const double r = ss_sqrt(r2);
    return mass / (r * ((r + a) * (r + a)));
}

/// A Hernquist sphere whose density falls exponentially beyond a cut-off.
SS_FN double ss_cut_hernquist_pull(const SsLmc* lmc, double r2) {
    const double r = ss_sqrt(r2);
    const double outside = ss_fma(-lmc->tail, ss_exp(-2.0 * r / lmc->cutoff), lmc->total_mass) / (r2 * r);
    const double inside = ss_hernquist_pull(lmc->mass, lmc->a, r2);
    return r > lmc->cutoff ? outside : inside;
}

/// The exponential sphere: M(<r) = M [1 - (1 + u) exp(-u)], with u = r / a.
SS_FN double ss_exponential_pull(double mass, double a, double r2) {
    const double r = ss_sqrt(r2);
    const double u = r / a;
    const double decay = ss_exp(-u);
    // For small u the difference cancels, so take exp(u) - 1 - u from its series.
    double series = 1.0;
    for (int k = 13; k > 2; --k) series = ss_fma(series, u * (1.0 / k), 1.0);
    const double share = u < 0.25 ? decay * series * (0.5 * u * u) : ss_fma(-decay, 1.0 + u, 1.0);
    return mass * share / (r2 * r);
}

/// Plummer (1911), from s2 = r^2 + a^2: M(<r) = M r^3 / s^3.
SS_FN double ss_plummer_pull(double mass, double s2) { return mass / (s2 * ss_sqrt(s2)); }

/// Navarro, Frenk & White (1996): M(<r) = M [ln(1 + r/a) - r / (r + a)].
SS_FN double ss_nfw_pull(double mass, double a, double r2) {
    const double r = ss_sqrt(r2);
    return mass * ss_fma(r + a, ss_log((r + a) / a), -r) / (r2 * r * (r + a));
}

/// Wilkinson & Evans (1999): M(<r) = M r / sqrt(r^2 + a^2).
SS_FN double ss_wilkinson_evans_pull(double mass, double a2, double r2) {
    return mass / (r2 * ss_sqrt(r2 + a2));
}

/// Allen & Santillan (1991): M(<r) = M s w / (1 + w), with s = min(r, edge) / a and w = s^(gamma - 1).
SS_FN double ss_allen_santillan_pull(const SsHalo* halo, double r2) {
    const double r = ss_sqrt(r2);
    const double s = ss_min(r, halo->edge) / halo->a;
    const double w = ss_exp(halo->shape * ss_log(s));
    return halo->strength * s * w / ((1.0 + w) * (r2 * r));
}

/// Ninkovic (2017): M(<r) = (4 pi / 3) rho0 a^3 [ln(1 + s^3) - s^3 / (1 + (edge / a)^3)], with s as above.
SS_FN double ss_ninkovic_pull(const SsHalo* halo, double r2) {
    const double r = ss_sqrt(r2);
    const double s = ss_min(r, halo->edge) / halo->a;
    const double s3 = s * s * s;
    // Near the centre 1 + s^3 drops most digits of s^3; the logarithm's slope there is 1.
    const double rounded = 1.0 + s3;
    const double dropped = s3 < 1.0 ? s3 - (rounded - 1.0) : 0.0;
    return halo->strength * ss_fma(-s3, halo->shape, ss_log(rounded) + dropped) / (r2 * r);
}

#endif
