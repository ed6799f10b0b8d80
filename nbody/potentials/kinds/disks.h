// The disks that have a closed form, and the bar.
#ifndef STARSTREAM_NBODY_POTENTIALS_KINDS_DISKS_H
#define STARSTREAM_NBODY_POTENTIALS_KINDS_DISKS_H

#include "nbody/potentials/kinds/geometry.h"

/// Miyamoto & Nagai (1975): Phi = -M / S, with S^2 = R^2 + (a + zeta)^2 and zeta^2 = z^2 + b^2.
SS_FN SsVec3 ss_add_miyamoto_nagai(SsVec3 sum, SsPartRef disk, SsVec3 x) {
    const double zeta = ss_sqrt(ss_fma(x.z, x.z, disk->b2));
    const double height = disk->a + zeta;
    const double s2 = ss_fma(height, height, ss_cylinder2(x));
    const double pull = disk->mass / (s2 * ss_sqrt(s2) * zeta);
    return ss_add_cylindrical(sum, pull * zeta, pull * height, x);
}

SS_FN double ss_miyamoto_nagai_density(SsPartRef disk, SsVec3 x) {
    const double cylinder2 = ss_cylinder2(x);
    const double zeta2 = ss_fma(x.z, x.z, disk->b2);
    const double zeta = ss_sqrt(zeta2);
    const double height = disk->a + zeta;
    const double s2 = ss_fma(height, height, cylinder2);
    const double shape = ss_fma(disk->a, cylinder2, ss_fma(3.0, zeta, disk->a) * (height * height));
    return disk->mass * disk->b2 * (0.25 / SS_PI) * shape / (s2 * s2 * ss_sqrt(s2) * (zeta2 * zeta));
}

/// Satoh (1980): Phi = -M / S, with S^2 = r^2 + a (a + 2 zeta).
SS_FN SsVec3 ss_add_satoh(SsVec3 sum, SsPartRef disk, SsVec3 x) {
    const double zeta = ss_sqrt(ss_fma(x.z, x.z, disk->b2));
    const double s2 = ss_add_dot(disk->a * ss_fma(2.0, zeta, disk->a), x, x);
    const double pull = disk->mass / (s2 * ss_sqrt(s2) * zeta);
    return ss_add_cylindrical(sum, pull * zeta, pull * (disk->a + zeta), x);
}

SS_FN double ss_satoh_density(SsPartRef disk, SsVec3 x) {
    const double zeta2 = ss_fma(x.z, x.z, disk->b2);
    const double zeta = ss_sqrt(zeta2);
    const double s2 = ss_add_dot(disk->a * ss_fma(2.0, zeta, disk->a), x, x);
    const double shape = 1.0 / zeta + 3.0 * ss_fma(2.0, zeta, disk->a) / s2;
    return disk->mass * disk->a * disk->b2 * (0.25 / SS_PI) * shape / (s2 * ss_sqrt(s2) * zeta2);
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

/// inner[l] = gamma(l + 2, u) / u^(l + 2) weighs the mass within r, for l up to 8. Downwards, it is stable.
SS_FN void ss_freeman_moments(double u, double decay, double* inner) {
    inner[8] = ss_ninth_moment(u, decay);
    for (int l = 7; l >= 0; --l) inner[l] = ss_fma(u, inner[l + 1], decay) * (1.0 / (l + 2));
}

/// Freeman's (1970) thin exponential disk, as its multipole series through order 8.
SS_FN SsVec3 ss_add_freeman(SsVec3 sum, SsPartRef disk, SsVec3 x) {
    const double r = ss_sqrt(ss_radius2(x));
    const double per_r = 1.0 / r;
    const double u = r / disk->a;
    const double mu = x.z * per_r;
    const double decay = ss_exp(-u);

    double inner[9];
    ss_freeman_moments(u, decay, inner);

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
    const double vertical = unit * ss_fma(radial, x.z, polar * per_r * ss_cylinder2(x));
    return ss_vec3(ss_fma(planar, x.x, sum.x), ss_fma(planar, x.y, sum.y), sum.z + vertical);
}

/// A razor-thin disk has none away from its plane.
SS_FN double ss_freeman_density(SsPartRef disk, SsVec3 x) {
    (void)disk;
    (void)x;
    return 0.0;
}

/// The needle of Long & Murali (1992), of half-length a along x. It is softened like a Miyamoto-Nagai disk
/// whose scale length is `shape` and whose scale height is b.
SS_FN SsVec3 ss_add_bar(SsVec3 sum, SsPartRef bar, SsVec3 x) {
    const double zeta = ss_sqrt(ss_fma(x.z, x.z, bar->b2));
    const double height = bar->shape + zeta;
    const double across2 = ss_fma(x.y, x.y, height * height);
    const double to_tail = ss_sqrt(ss_fma(bar->a + x.x, bar->a + x.x, across2));
    const double to_head = ss_sqrt(ss_fma(bar->a - x.x, bar->a - x.x, across2));
    const double both = to_tail + to_head;
    const double pull = -bar->mass / (to_tail * to_head * both * across2 * zeta);
    const double along = 2.0 * x.x;
    const double across = 0.5 * pull * ((both - along) * (both + along));
    return ss_add(sum, ss_vec3(pull * along * across2 * zeta, across * zeta * x.y, across * height * x.z));
}

/// The term of the bar's density for an end that is `along` away.
SS_FN double ss_bar_end(SsPartRef bar, double along, double across2, double width) {
    const double distance2 = ss_fma(along, along, across2);
    const double factor = 3.0 * width * across2 + (2.0 * width + bar->shape * across2) * (along * along);
    return along * factor / (distance2 * ss_sqrt(distance2));
}

SS_FN double ss_bar_density(SsPartRef bar, SsVec3 x) {
    const double zeta = ss_sqrt(ss_fma(x.z, x.z, bar->b2));
    const double height2 = (bar->shape + zeta) * (bar->shape + zeta);
    const double across2 = ss_fma(x.y, x.y, height2);
    const double width = bar->shape * (x.y * x.y) + (bar->shape + 3.0 * zeta) * height2;
    const double ends =
        ss_bar_end(bar, x.x + bar->a, across2, width) - ss_bar_end(bar, x.x - bar->a, across2, width);
    // Far along the bar the ends cancel, and rounding must not leave a negative density.
    return bar->mass * bar->b2 * ss_max(0.0, ends) /
           (24.0 * SS_PI * bar->a * (across2 * across2) * (zeta * zeta * zeta));
}

#endif
