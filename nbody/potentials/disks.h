// The disks that have a closed form, and the bar. Each function adds its acceleration at x to `sum`.
#ifndef STARSTREAM_NBODY_POTENTIALS_DISKS_H
#define STARSTREAM_NBODY_POTENTIALS_DISKS_H

#include "nbody/potentials/spheres.h"

/// The bar's fixed softening lengths, in kpc.
#define SS_BAR_B 1.4
#define SS_BAR_C 1.0

/// Adds -radial (x, y, 0) - vertical (0, 0, z).
SS_FN SsVec3 ss_add_axisymmetric(SsVec3 sum, double radial, double vertical, SsVec3 x) {
    return ss_vec3(ss_fma(-radial, x.x, sum.x), ss_fma(-radial, x.y, sum.y), ss_fma(-vertical, x.z, sum.z));
}

/// Miyamoto & Nagai (1975): Phi = -M / S, with S^2 = R^2 + (a + zeta)^2 and zeta^2 = z^2 + b^2.
SS_FN SsVec3 ss_add_miyamoto_nagai(SsVec3 sum, const SsDisk* disk, SsVec3 x) {
    const double zeta = ss_sqrt(ss_fma(x.z, x.z, disk->b2));
    const double height = disk->a + zeta;
    const double s2 = ss_fma(height, height, ss_fma(x.y, x.y, x.x * x.x));
    const double pull = disk->mass / (s2 * ss_sqrt(s2) * zeta);
    return ss_add_axisymmetric(sum, pull * zeta, pull * height, x);
}

/// The integral of t^9 exp(-u t) over [0, 1], which is gamma(10, u) / u^10. `decay` is exp(-u).
SS_FN double ss_ninth_moment(double u, double decay) {
    if (u < 4.0) {  // the closed form cancels; the series' 25th term is below 1e-18
        double term = 0.1;
        double series = term;
        for (int k = 11; k < 35; ++k) {
            term = term * u / k;
            series += term;
        }
        return decay * series;
    }
    double polynomial = 1.0;  // 9! times the first ten terms of exp(u)
    double coefficient = 1.0;
    for (int k = 9; k > 0; --k) {
        coefficient *= k;
        polynomial = ss_fma(polynomial, u, coefficient);
    }
    const double u5 = (u * u) * (u * u) * u;
    return ss_fma(-decay, polynomial, coefficient) / (u5 * u5);
}

/// exp(u) E_l(u) by nine levels of its continued fraction. The model is defined with this cut.
SS_FN double ss_scaled_exponential_integral(int l, double u) {
    double numerator = u + 1.0;
    double denominator = 1.0;
    for (int j = 8; j >= 0; --j) {
        denominator = ss_fma(j + 1.0, denominator, numerator);
        numerator = ss_fma(u, denominator, (l + j) * numerator);
    }
    return denominator / numerator;
}

/// Freeman's (1970) thin exponential disk, as its multipole series through order 8.
SS_FN SsVec3 ss_add_freeman(SsVec3 sum, const SsDisk* disk, SsVec3 x) {
    const double r = ss_sqrt(ss_radius2(x));
    const double per_r = 1.0 / r;
    const double u = r / disk->a;
    const double mu = x.z * per_r;
    const double decay = ss_exp(-u);

    // inner[l] = gamma(l + 2, u) / u^(l + 2) weighs the mass within r. Downwards, it is stable.
    double inner[9];
    inner[8] = ss_ninth_moment(u, decay);
    for (int l = 7; l >= 0; --l) inner[l] = ss_fma(u, inner[l + 1], decay) * (1.0 / (l + 2));

    double radial = -inner[0];
    double polar = 0.0;
    double in_plane = 1.0;  // P_l(0)
    double before = 1.0;    // P_(l-2)(mu)
    double legendre = mu;   // P_(l-1)(mu)
    double slope = 1.0;     // its derivative
    for (int l = 2; l <= 8; ++l) {
        const double next = ((2 * l - 1) * mu * legendre - (l - 1) * before) * (1.0 / l);
        slope = ss_fma(mu, slope, l * legendre);
        before = legendre;
        legendre = next;
        if (l % 2 != 0) continue;
        in_plane *= (1.0 - l) / l;
        const double outer = decay * ss_scaled_exponential_integral(l, u);
        radial = ss_fma(in_plane * legendre, l * outer - (l + 1) * inner[l], radial);
        polar = ss_fma(in_plane * slope, outer + inner[l], polar);
    }
    const double unit = disk->mass / (disk->a * disk->a) * per_r;
    const double planar = unit * (radial - polar * mu);
    const double vertical = unit * ss_fma(radial, x.z, polar * per_r * ss_fma(x.y, x.y, x.x * x.x));
    return ss_vec3(ss_fma(planar, x.x, sum.x), ss_fma(planar, x.y, sum.y), sum.z + vertical);
}

/// x turned about the z axis by the angle of this cosine and sine.
SS_FN SsVec3 ss_turn(SsVec3 x, double cosine, double sine) {
    return ss_vec3(ss_fma(x.x, cosine, -(x.y * sine)), ss_fma(x.x, sine, x.y * cosine), x.z);
}

/// The softened needle of Long & Murali (1992).
SS_FN SsVec3 ss_add_bar(SsVec3 sum, const SsDisk* bar, const SsFieldStep* step, SsVec3 x) {
    const SsVec3 p = ss_turn(x, step->bar_cos, -step->bar_sin);
    const double zeta = ss_sqrt(ss_fma(p.z, p.z, SS_BAR_C * SS_BAR_C));
    const double height = SS_BAR_B + zeta;
    const double across2 = ss_fma(p.y, p.y, height * height);
    const double to_tail = ss_sqrt(ss_fma(bar->a + p.x, bar->a + p.x, across2));
    const double to_head = ss_sqrt(ss_fma(bar->a - p.x, bar->a - p.x, across2));
    const double both = to_tail + to_head;
    const double pull = -bar->mass / (to_tail * to_head * both * across2 * zeta);
    const double along = 2.0 * p.x;
    const double across = 0.5 * pull * ((both - along) * (both + along));
    const SsVec3 g = ss_vec3(pull * along * across2 * zeta, across * zeta * p.y, across * height * p.z);
    return ss_add(sum, ss_turn(g, step->bar_cos, step->bar_sin));
}

#endif
