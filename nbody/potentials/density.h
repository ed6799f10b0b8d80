// The density of each part of the Galaxy. Only the friction on the LMC needs it.
#ifndef STARSTREAM_NBODY_POTENTIALS_DENSITY_H
#define STARSTREAM_NBODY_POTENTIALS_DENSITY_H

#include "nbody/potentials/field.h"

SS_FN double ss_hernquist_density(double mass, double a, double r2) {
    const double r = ss_sqrt(r2);
    return mass * a * (0.5 / SS_PI) / (r * (r + a) * ((r + a) * (r + a)));
}

SS_FN double ss_plummer_density(double mass, double a2, double r2) {
    const double s2 = r2 + a2;
    return mass * a2 * (0.75 / SS_PI) / (s2 * s2 * ss_sqrt(s2));
}

SS_FN double ss_bulge_density(ss_i64 kind, const SsBulge* bulge, SsVec3 x) {
    switch (kind) {
        case SS_PART_HERNQUIST:
            return ss_hernquist_density(bulge->mass, bulge->a, ss_radius2(x));
        case SS_PART_PLUMMER:
            return ss_plummer_density(bulge->mass, bulge->a2, ss_radius2(x));
        default:
            return 0.0;
    }
}

SS_FN double ss_halo_density(ss_i64 kind, const SsHalo* halo, SsVec3 x) {
    const double r2 = ss_radius2(x);
    const double r = ss_sqrt(r2);
    const double per_sphere = halo->strength * (0.25 / SS_PI);
    switch (kind) {
        case SS_PART_LOGARITHMIC:
        case SS_PART_TRIAXIAL: {
            const SsVec3 stretched = ss_halo_stretch(kind, halo, x);
            const double d = ss_add_dot(halo->a2, stretched, x);
            const double trace = halo->xx + halo->yy + halo->zz;
            return per_sphere * ss_fma(d, trace, -2.0 * ss_dot(stretched, stretched)) / (d * d);
        }
        case SS_PART_HERNQUIST:
            return ss_hernquist_density(halo->strength, halo->a, r2);
        case SS_PART_PLUMMER:
            return ss_plummer_density(halo->strength, halo->a2, r2);
        case SS_PART_NFW:
            return per_sphere / (r * ((r + halo->a) * (r + halo->a)));
        case SS_PART_WILKINSON_EVANS:
            return per_sphere * halo->a2 / (r2 * (r2 + halo->a2) * ss_sqrt(r2 + halo->a2));
        case SS_PART_ALLEN_SANTILLAN: {
            const double w = ss_exp(halo->shape * ss_log(r / halo->a));
            const double inside =
                per_sphere * w * (w + halo->shape + 1.0) / (halo->a * r2 * (1.0 + w) * (1.0 + w));
            return r > halo->edge ? 0.0 : inside;
        }
        case SS_PART_NINKOVIC: {
            const double s = ss_min(r, halo->edge) / halo->a;
            return 3.0 * per_sphere / (halo->a2 * halo->a) * (1.0 / (1.0 + s * s * s) - halo->shape);
        }
        default:
            return 0.0;
    }
}

SS_FN double ss_miyamoto_nagai_density(const SsDisk* disk, SsVec3 x) {
    const double cylinder2 = ss_fma(x.y, x.y, x.x * x.x);
    const double zeta2 = ss_fma(x.z, x.z, disk->b2);
    const double zeta = ss_sqrt(zeta2);
    const double height = disk->a + zeta;
    const double s2 = ss_fma(height, height, cylinder2);
    const double shape = ss_fma(disk->a, cylinder2, ss_fma(3.0, zeta, disk->a) * (height * height));
    return disk->mass * disk->b2 * (0.25 / SS_PI) * shape / (s2 * s2 * ss_sqrt(s2) * (zeta2 * zeta));
}

/// The surface density of an exponential disk, over its scale height.
SS_FN double ss_exponential_column(const SsDisk* disk, SsVec3 x) {
    const double central = disk->mass / (2.0 * SS_PI * disk->a * disk->a * disk->b);
    return central * ss_exp(-ss_sqrt(ss_fma(x.y, x.y, x.x * x.x)) / disk->a);
}

/// The term of the bar's density for an end that is `along` away.
SS_FN double ss_bar_end(double along, double across2, double shape) {
    const double distance2 = ss_fma(along, along, across2);
    const double factor = 3.0 * shape * across2 + (2.0 * shape + SS_BAR_B * across2) * (along * along);
    return along * factor / (distance2 * ss_sqrt(distance2));
}

SS_FN double ss_bar_density(const SsDisk* bar, const SsFieldStep* step, SsVec3 x) {
    const SsVec3 p = ss_turn(x, step->bar_cos, -step->bar_sin);
    const double zeta = ss_sqrt(ss_fma(p.z, p.z, SS_BAR_C * SS_BAR_C));
    const double height2 = (SS_BAR_B + zeta) * (SS_BAR_B + zeta);
    const double across2 = ss_fma(p.y, p.y, height2);
    const double shape = SS_BAR_B * (p.y * p.y) + (SS_BAR_B + 3.0 * zeta) * height2;
    const double ends = ss_bar_end(p.x + bar->a, across2, shape) - ss_bar_end(p.x - bar->a, across2, shape);
    // Far along the bar the ends cancel, and rounding must not leave a negative density.
    return bar->mass * (SS_BAR_C * SS_BAR_C) * ss_max(0.0, ends) /
           (24.0 * SS_PI * bar->a * (across2 * across2) * (zeta * zeta * zeta));
}

SS_FN double ss_disk_density(ss_i64 kind, const SsDisk* disk, const SsFieldStep* step, SsVec3 x) {
    switch (kind) {
        case SS_PART_MIYAMOTO_NAGAI:
            return ss_miyamoto_nagai_density(disk, x);
        case SS_PART_DOUBLE_EXPONENTIAL:
            return ss_exponential_column(disk, x) * 0.5 * ss_exp(-ss_abs(x.z) / disk->b);
        case SS_PART_SECH2_EXPONENTIAL: {
            const double decay = ss_exp(-2.0 * ss_abs(x.z) / disk->b);
            return ss_exponential_column(disk, x) * 2.0 * decay / ((1.0 + decay) * (1.0 + decay));
        }
        case SS_PART_BAR:
            return ss_bar_density(disk, step, x);
        case SS_PART_EXPONENTIAL: {
            const double r = ss_sqrt(ss_nonzero_radius2(x));
            return disk->mass * (0.25 / SS_PI) * ss_exp(-r / disk->a) / (disk->a * disk->a * r);
        }
        default:
            return 0.0;
    }
}

#endif
