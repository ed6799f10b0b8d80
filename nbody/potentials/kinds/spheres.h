// Spherical models. A "pull" is M(<r) / r^3, from r2 = |x|^2; the acceleration is minus that times x.
// The "floored" forms are those of workunits, which have a least radius.
#ifndef STARSTREAM_NBODY_POTENTIALS_KINDS_SPHERES_H
#define STARSTREAM_NBODY_POTENTIALS_KINDS_SPHERES_H

#include "nbody/potentials/kinds/geometry.h"

/// Plummer (1911), from s2 = r^2 + a^2: M(<r) = M r^3 / s^3.
SS_FN double ss_plummer_pull(double mass, double s2) { return mass / (s2 * ss_sqrt(s2)); }
SS_FN double ss_plummer_profile(SsPartRef p, double s2) {
    return p->mass * p->a2 * (0.75 / SS_PI) / (s2 * s2 * ss_sqrt(s2));
}

SS_FN SsVec3 ss_add_plummer(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_multiple(sum, -ss_plummer_pull(p->mass, ss_add_dot(p->a2, x, x)), x);
}
SS_FN double ss_plummer_density(SsPartRef p, SsVec3 x) {
    return ss_plummer_profile(p, ss_add_dot(p->a2, x, x));
}

SS_FN SsVec3 ss_add_floored_plummer(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_multiple(sum, -ss_plummer_pull(p->mass, ss_radius2(x) + p->a2), x);
}
SS_FN double ss_floored_plummer_density(SsPartRef p, SsVec3 x) {
    return ss_plummer_profile(p, ss_radius2(x) + p->a2);
}

/// Hernquist (1990): M(<r) = M r^2 / (r + a)^2.
SS_FN double ss_hernquist_pull(SsPartRef p, double r2) {
    const double r = ss_sqrt(r2);
    return p->mass / (r * ((r + p->a) * (r + p->a)));
}
SS_FN double ss_hernquist_profile(SsPartRef p, double r2) {
    const double r = ss_sqrt(r2);
    return p->mass * p->a * (0.5 / SS_PI) / (r * (r + p->a) * ((r + p->a) * (r + p->a)));
}

SS_FN SsVec3 ss_add_hernquist(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_multiple(sum, -ss_hernquist_pull(p, ss_nonzero_radius2(x)), x);
}
SS_FN double ss_hernquist_density(SsPartRef p, SsVec3 x) {
    return ss_hernquist_profile(p, ss_nonzero_radius2(x));
}

SS_FN SsVec3 ss_add_floored_hernquist(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_multiple(sum, -ss_hernquist_pull(p, ss_radius2(x)), x);
}
SS_FN double ss_floored_hernquist_density(SsPartRef p, SsVec3 x) {
    return ss_hernquist_profile(p, ss_radius2(x));
}

/// A Hernquist sphere out to `edge`. Beyond it, M(<r) = total_mass - tail exp(-2 r / edge).
SS_FN SsVec3 ss_add_cut_hernquist(SsVec3 sum, SsPartRef p, SsVec3 x) {
    const double r2 = ss_nonzero_radius2(x);
    const double r = ss_sqrt(r2);
    const double outside = ss_fma(-p->tail, ss_exp(-2.0 * r / p->edge), p->total_mass) / (r2 * r);
    const double inside = ss_hernquist_pull(p, r2);
    return ss_add_multiple(sum, -(r > p->edge ? outside : inside), x);
}
SS_FN double ss_cut_hernquist_density(SsPartRef p, SsVec3 x) {
    const double r2 = ss_nonzero_radius2(x);
    const double r = ss_sqrt(r2);
    const double outside = p->tail * ss_exp(-2.0 * r / p->edge) * (0.5 / SS_PI) / (p->edge * r2);
    return r > p->edge ? outside : ss_hernquist_profile(p, r2);
}

/// Jaffe (1983): M(<r) = M r / (r + a).
SS_FN SsVec3 ss_add_jaffe(SsVec3 sum, SsPartRef p, SsVec3 x) {
    const double r2 = ss_nonzero_radius2(x);
    return ss_add_multiple(sum, -p->mass / (r2 * (ss_sqrt(r2) + p->a)), x);
}
SS_FN double ss_jaffe_density(SsPartRef p, SsVec3 x) {
    const double r2 = ss_nonzero_radius2(x);
    const double outer = ss_sqrt(r2) + p->a;
    return p->mass * p->a * (0.25 / SS_PI) / (r2 * (outer * outer));
}

/// Henon's (1959) isochrone: Phi = -M / (a + s), with s^2 = r^2 + a^2.
SS_FN SsVec3 ss_add_isochrone(SsVec3 sum, SsPartRef p, SsVec3 x) {
    const double s = ss_sqrt(ss_add_dot(p->a2, x, x));
    return ss_add_multiple(sum, -p->mass / (s * ((p->a + s) * (p->a + s))), x);
}
SS_FN double ss_isochrone_density(SsPartRef p, SsVec3 x) {
    const double s = ss_sqrt(ss_add_dot(p->a2, x, x));
    return p->mass * p->a * (0.25 / SS_PI) * ss_fma(2.0, s, p->a) / (s * s * s * ((p->a + s) * (p->a + s)));
}

/// The exponential sphere: M(<r) = M [1 - (1 + u) exp(-u)], with u = r / a.
SS_FN SsVec3 ss_add_exponential_sphere(SsVec3 sum, SsPartRef p, SsVec3 x) {
    const double r2 = ss_nonzero_radius2(x);
    const double r = ss_sqrt(r2);
    const double u = r / p->a;
    const double decay = ss_exp(-u);
    // For small u the difference cancels, so take exp(u) - 1 - u from its series.
    double series = 1.0;
    for (int k = 13; k > 2; --k) series = ss_fma(series, u * (1.0 / k), 1.0);
    const double share = u < 0.25 ? decay * series * (0.5 * u * u) : ss_fma(-decay, 1.0 + u, 1.0);
    return ss_add_multiple(sum, -(p->mass * share / (r2 * r)), x);
}
SS_FN double ss_exponential_sphere_density(SsPartRef p, SsVec3 x) {
    const double r = ss_sqrt(ss_nonzero_radius2(x));
    return p->mass * (0.25 / SS_PI) * ss_exp(-r / p->a) / (p->a * p->a * r);
}

/// Navarro, Frenk & White (1996): M(<r) = M [ln(1 + r/a) - r / (r + a)].
SS_FN double ss_nfw_pull(SsPartRef p, double r2) {
    const double r = ss_sqrt(r2);
    return p->mass * ss_fma(r + p->a, ss_log((r + p->a) / p->a), -r) / (r2 * r * (r + p->a));
}
SS_FN double ss_nfw_profile(SsPartRef p, double r2) {
    const double r = ss_sqrt(r2);
    return p->mass * (0.25 / SS_PI) / (r * ((r + p->a) * (r + p->a)));
}

SS_FN SsVec3 ss_add_floored_nfw(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_multiple(sum, -ss_nfw_pull(p, ss_radius2(x)), x);
}
SS_FN double ss_floored_nfw_density(SsPartRef p, SsVec3 x) { return ss_nfw_profile(p, ss_radius2(x)); }

/// Wilkinson & Evans (1999): M(<r) = M r / sqrt(r^2 + a^2).
SS_FN SsVec3 ss_add_wilkinson_evans(SsVec3 sum, SsPartRef p, SsVec3 x) {
    const double r2 = ss_radius2(x);
    return ss_add_multiple(sum, -(p->mass / (r2 * ss_sqrt(r2 + p->a2))), x);
}
SS_FN double ss_wilkinson_evans_density(SsPartRef p, SsVec3 x) {
    const double r2 = ss_radius2(x);
    return p->mass * (0.25 / SS_PI) * p->a2 / (r2 * (r2 + p->a2) * ss_sqrt(r2 + p->a2));
}

/// Allen & Santillan (1991): M(<r) = M s w / (1 + w), with s = min(r, edge) / a and w = s^shape.
SS_FN SsVec3 ss_add_allen_santillan(SsVec3 sum, SsPartRef p, SsVec3 x) {
    const double r2 = ss_radius2(x);
    const double r = ss_sqrt(r2);
    const double s = ss_min(r, p->edge) / p->a;
    const double w = ss_exp(p->shape * ss_log(s));
    return ss_add_multiple(sum, -(p->mass * s * w / ((1.0 + w) * (r2 * r))), x);
}
SS_FN double ss_allen_santillan_density(SsPartRef p, SsVec3 x) {
    const double r2 = ss_radius2(x);
    const double r = ss_sqrt(r2);
    const double w = ss_exp(p->shape * ss_log(r / p->a));
    const double inside =
        p->mass * (0.25 / SS_PI) * w * (w + p->shape + 1.0) / (p->a * r2 * (1.0 + w) * (1.0 + w));
    return r > p->edge ? 0.0 : inside;
}

/// Ninkovic (2017): M(<r) = M [ln(1 + s^3) - shape s^3], with s as above and shape = 1 / (1 + (edge / a)^3).
SS_FN double ss_ninkovic_pull(SsPartRef p, double r2) {
    const double r = ss_sqrt(r2);
    const double s = ss_min(r, p->edge) / p->a;
    const double s3 = s * s * s;
    // Near the centre 1 + s^3 drops most digits of s^3; the logarithm's slope there is 1.
    const double rounded = 1.0 + s3;
    const double dropped = s3 < 1.0 ? s3 - (rounded - 1.0) : 0.0;
    return p->mass * ss_fma(-s3, p->shape, ss_log(rounded) + dropped) / (r2 * r);
}
SS_FN SsVec3 ss_add_ninkovic(SsVec3 sum, SsPartRef p, SsVec3 x) {
    return ss_add_multiple(sum, -ss_ninkovic_pull(p, ss_radius2(x)), x);
}
SS_FN double ss_ninkovic_density(SsPartRef p, SsVec3 x) {
    const double s = ss_min(ss_sqrt(ss_radius2(x)), p->edge) / p->a;
    return 3.0 * (p->mass * (0.25 / SS_PI)) / (p->a2 * p->a) * (1.0 / (1.0 + s * s * s) - p->shape);
}

#endif
