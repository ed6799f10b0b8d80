// The halo of twenty caustic rings (Duffy & Sikivie 2008; Dumas et al. 2015).
#ifndef STARSTREAM_NBODY_POTENTIALS_KINDS_CAUSTIC_H
#define STARSTREAM_NBODY_POTENTIALS_KINDS_CAUSTIC_H

#include "nbody/potentials/kinds/geometry.h"

#define SS_CAUSTIC_RINGS 20

/// A ring's radius and width in kpc, and its strength in (kpc/Gyr)^2, from the flow's speed in
/// km/s and its infall rate in solar masses a year and steradian.
#define SS_RING(radius, width, speed, rate) \
    { radius, width, 8.0 * SS_PI * 4498.6589 * (rate) / (1.0226831 * (speed)) }

SS_TABLE double ss_caustic_rings[SS_CAUSTIC_RINGS][3] = {
    SS_RING(40.1, 0.3, 517, 53),  SS_RING(20.1, 0.3, 523, 23),  SS_RING(13.6, 1.0, 523, 14),
    SS_RING(10.4, 0.3, 523, 10),  SS_RING(8.4, 0.15, 522, 7.8), SS_RING(7.0, 0.12, 521, 6.3),
    SS_RING(6.1, 0.6, 521, 5.3),  SS_RING(5.3, 0.23, 520, 4.5), SS_RING(4.8, 0.41, 517, 3.9),
    SS_RING(4.3, 0.25, 515, 3.4), SS_RING(4.0, 0.19, 512, 3.1), SS_RING(3.7, 0.17, 510, 2.8),
    SS_RING(3.4, 0.11, 507, 2.5), SS_RING(3.2, 0.09, 505, 2.3), SS_RING(3.0, 0.09, 503, 2.1),
    SS_RING(2.8, 0.09, 501, 2.0), SS_RING(2.7, 0.09, 499, 1.8), SS_RING(2.5, 0.09, 497, 1.7),
    SS_RING(2.4, 0.09, 496, 1.6), SS_RING(2.3, 0.09, 494, 1.5)};

/// Four flows meet at (xi, eta), in widths from a ring, where this equals eta^2 / 4 for four values of t.
SS_FN double ss_caustic_quartic(double t, double xi) { return t * t * ss_fma(t - 1.0, t - 1.0, -xi); }

/// The t at which the quartic crosses `level`, between a point below the level and one above it.
SS_FN double ss_caustic_root(double xi, double level, double below, double above) {
    for (int i = 0; i < 56; ++i) {
        const double middle = 0.5 * (below + above);
        const bool is_below = ss_caustic_quartic(middle, xi) < level;
        below = is_below ? middle : below;
        above = is_below ? above : middle;
    }
    return below;
}

/// The field within a ring's tricusp, as a complex number in (x, y), in units of -strength / R.
/// `crest` and `trough` are the quartic's turning points; with 0 they separate its roots.
SS_FN SsVec3 ss_caustic_inside(double xi, double eta, double crest, double trough) {
    SsVec3 sum = ss_vec3(-0.5, 0.0, 0.0);
    for (int j = 0; j < 4; ++j) {
        const double above = j == 0 ? -1.0 : (j == 3 ? 3.0 : crest);
        const double t = ss_caustic_root(xi, 0.25 * eta * eta, j < 2 ? 0.0 : trough, above);
        // The principal root of real - i eta, with its smaller part from the larger one.
        const double real = ss_fma(2.0, t, xi - 1.0);
        const double larger = ss_sqrt(0.5 * (ss_sqrt(ss_fma(real, real, eta * eta)) + ss_abs(real)));
        const double smaller = larger > 0.0 ? 0.5 * ss_abs(eta) / larger : 0.0;
        const double sign = j % 2 == 0 ? -0.5 : 0.5;
        sum.x = ss_fma(sign, real < 0.0 ? smaller : larger, sum.x);
        sum.y = ss_fma(eta < 0.0 ? sign : -sign, real < 0.0 ? larger : smaller, sum.y);
    }
    return sum;
}

SS_FN SsVec3 ss_add_caustic(SsVec3 sum, SsPartRef p, SsVec3 x) {
    (void)p;
    const double cylinder2 = ss_cylinder2(x);
    const double cylinder = ss_sqrt(cylinder2);
    const double r2 = ss_fma(x.z, x.z, cylinder2);
    double radial = 0.0;  // g_R / R
    double vertical = 0.0;
    for (int n = 0; n < SS_CAUSTIC_RINGS; ++n) {
        const double radius = ss_caustic_rings[n][0];
        const double width = ss_caustic_rings[n][1];
        const double strength = ss_caustic_rings[n][2];
        const double offset = cylinder - radius;
        if (offset >= -0.125 * width && offset <= width && ss_abs(x.z) < width) {
            const double xi = offset / width;
            const double eta = x.z / width;
            const double spread = ss_sqrt(ss_max(ss_fma(8.0, xi, 1.0), 0.0));
            const double crest = 0.25 * (3.0 - spread);
            const double trough = 0.25 * (3.0 + spread);
            const double level = 0.25 * eta * eta;
            if (ss_caustic_quartic(trough, xi) <= level && level <= ss_caustic_quartic(crest, xi)) {
                const SsVec3 inside = ss_caustic_inside(xi, eta, crest, trough);
                radial -= strength * inside.x / cylinder2;
                vertical -= strength * inside.y / cylinder;
                continue;
            }
        }
        const double centre = ss_fma(0.25, width, radius);
        const double centre2 = centre * centre;
        const double s = ss_sqrt(ss_fma(r2 - centre2, r2 - centre2, 4.0 * centre2 * (x.z * x.z)));
        const double pull = -strength / (s * ss_fma(2.0, centre2, s));
        radial = ss_fma(pull, r2 - centre2, radial);
        vertical = ss_fma(pull * x.z, r2 + centre2, vertical);
    }
    radial = cylinder < 1e-6 ? 0.0 : radial;
    return ss_vec3(ss_fma(radial, x.x, sum.x), ss_fma(radial, x.y, sum.y), sum.z + vertical);
}

/// The rings take no part in dynamical friction.
SS_FN double ss_caustic_density(SsPartRef p, SsVec3 x) {
    (void)p;
    (void)x;
    return 0.0;
}

#endif
