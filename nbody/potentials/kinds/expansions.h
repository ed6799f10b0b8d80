// Fields that are interpolated in a table of Phi, which poisson.cpp builds from a density. The acceleration
// is the exact gradient of the interpolant, so orbits keep their energy.
//
// The radial nodes are even in ln r, and Phi is a cubic between them. Beyond the last the field falls as a
// point mass's does; within the first it falls in proportion to r.
#ifndef STARSTREAM_NBODY_POTENTIALS_KINDS_EXPANSIONS_H
#define STARSTREAM_NBODY_POTENTIALS_KINDS_EXPANSIONS_H

#include "nbody/potentials/kinds/geometry.h"

/// An axisymmetric table has this many cells to each side of the plane. They are even in
/// eta = mu (1 + c) / (|mu| + c), with mu = z / r and c as below, which crowds them towards the plane.
#define SS_POLAR_CELLS 64
#define SS_POLAR_CROWDING 0.25

typedef struct SsCubic {
    double value, slope;
} SsCubic;

/// Hermite's cubic at t, from its values and slopes at 0 and 1.
SS_FN SsCubic ss_hermite(double t, double value0, double slope0, double value1, double slope1) {
    const double rise = value1 - value0;
    const double third = ss_fma(-2.0, rise, slope0 + slope1);
    const double second = rise - slope0 - third;
    const SsCubic cubic = {ss_fma(ss_fma(ss_fma(third, t, second), t, slope0), t, value0),
                           ss_fma(ss_fma(3.0 * third, t, 2.0 * second), t, slope0)};
    return cubic;
}

typedef struct SsInterval {
    ss_i64 index;
    double t;  ///< the place within it, from 0 to 1
} SsInterval;

/// The nearest cell to a place that is measured in cells. It is the first for a NaN.
SS_FN SsInterval ss_interval(double place, ss_i64 cells) {
    const double inside = ss_min(ss_max(place, 0.0), (double)cells);
    const ss_i64 index = (ss_i64)ss_min(inside, (double)(cells - 1));
    const SsInterval cell = {index, inside - (double)index};
    return cell;
}

typedef struct SsShell {
    SsInterval cell;
    SsVec3 outward;  ///< x / r
    double per_r;
    double amplitude;  ///< what multiplies the table's Phi
    double steepness;  ///< and what multiplies its slopes
} SsShell;

SS_FN SsShell ss_shell(SsPartRef p, SsVec3 x) {
    const double r2 = ss_nonzero_radius2(x);
    const double place = ss_fma(0.5, ss_log(r2), -p->grid.start) * p->grid.per_unit;
    SsShell shell;
    shell.cell = ss_interval(place, p->grid.cells);
    shell.per_r = 1.0 / ss_sqrt(r2);
    shell.outward = ss_scale(x, shell.per_r);
    shell.amplitude = shell.steepness = p->mass;
    const double beyond = place - (double)p->grid.cells;
    if (place < 0.0 || beyond > 0.0) {
        shell.steepness *= ss_exp((place < 0.0 ? 2.0 * place : -beyond) / p->grid.per_unit);
        if (beyond > 0.0) shell.amplitude = shell.steepness;
    }
    return shell;
}

typedef struct SsLocalField {
    double potential;
    SsVec3 acceleration;
} SsLocalField;

/// From the table's Phi, its slope per radial cell, and its derivatives by the components of x / r.
SS_FN SsLocalField ss_shell_field(SsPartRef p, SsShell shell, SsCubic radial, SsVec3 angular) {
    const double outward = ss_fma(radial.slope, p->grid.per_unit, -ss_dot(angular, shell.outward));
    const SsLocalField field = {
        shell.amplitude * radial.value,
        ss_scale(ss_add_multiple(angular, outward, shell.outward), -shell.steepness * shell.per_r)};
    return field;
}

/// The m-th derivative of Legendre's P_l, scaled to be 1 for l = m, with its slope.
typedef struct SsLegendre {
    SsCubic now, before;
} SsLegendre;

SS_FN SsLegendre ss_first_legendre(void) {
    const SsLegendre first = {{1.0, 0.0}, {0.0, 0.0}};
    return first;
}

/// That of degree l + 1, from that of degree l.
SS_FN SsLegendre ss_next_legendre(SsLegendre q, int l, int m, double mu) {
    const double up = 2 * l + 1;
    const double down = l + m;
    const double scale = 1.0 / (l + 1 - m);
    const SsLegendre next = {{(up * mu * q.now.value - down * q.before.value) * scale,
                              (up * (mu * q.now.slope + q.now.value) - down * q.before.slope) * scale},
                             q.now};
    return next;
}

/// The doubles at one radial node of a multipole table: for each m and each l from m on, the coefficients of
/// the real and the imaginary part of ((x + i y) / r)^m, each followed by its slope.
SS_FN ss_i64 ss_multipole_row(ss_i64 lmax, ss_i64 mmax) { return 2 * (mmax + 1) * (2 * lmax + 2 - mmax); }

SS_FN SsLocalField ss_multipole_field(SsPartRef p, SsDoubles table, SsVec3 x) {
    const SsShell shell = ss_shell(p, x);
    const SsVec3 n = shell.outward;
    const ss_i64 row = ss_multipole_row(p->grid.lmax, p->grid.mmax);
    SsDoubles term = table + shell.cell.index * row;
    SsCubic radial = {0.0, 0.0};
    SsVec3 angular = ss_vec3(0.0, 0.0, 0.0);
    SsVec3 power = ss_vec3(1.0, 0.0, 0.0);  // (n.x + i n.y)^m
    SsVec3 lower = ss_vec3(0.0, 0.0, 0.0);  // its derivative by n.x
    for (int m = 0; m <= p->grid.mmax; ++m) {
        SsLegendre q = ss_first_legendre();
        for (int l = m; l <= p->grid.lmax; ++l) {
            if (l > m) q = ss_next_legendre(q, l - 1, m, n.z);
            const SsCubic c = ss_hermite(shell.cell.t, term[0], term[1], term[row], term[row + 1]);
            SsCubic s = {0.0, 0.0};
            if (m > 0) s = ss_hermite(shell.cell.t, term[2], term[3], term[row + 2], term[row + 3]);
            const double value = c.value * power.x + s.value * power.y;
            radial.value += value * q.now.value;
            radial.slope += (c.slope * power.x + s.slope * power.y) * q.now.value;
            angular.x += (c.value * lower.x + s.value * lower.y) * q.now.value;
            angular.y += (s.value * lower.x - c.value * lower.y) * q.now.value;
            angular.z += value * q.now.slope;
            term += 4;
        }
        lower = ss_scale(power, m + 1);
        power = ss_turn(power, n.x, n.y);
    }
    return ss_shell_field(p, shell, radial, angular);
}

/// The doubles at one radial node of an axisymmetric table: at each polar node from south to north, Phi, its
/// radial slope, and the polar slopes of those two.
#define SS_AXISYMMETRIC_ROW ((ss_i64)4 * (2 * SS_POLAR_CELLS + 1))

SS_FN SsLocalField ss_axisymmetric_field(SsPartRef p, SsDoubles table, SsVec3 x) {
    const SsShell shell = ss_shell(p, x);
    const double squeeze = 1.0 / (ss_abs(shell.outward.z) + SS_POLAR_CROWDING);
    const double stretch = SS_POLAR_CELLS * (1.0 + SS_POLAR_CROWDING) * squeeze;
    const SsInterval polar =
        ss_interval(ss_fma(shell.outward.z, stretch, SS_POLAR_CELLS), (ss_i64)2 * SS_POLAR_CELLS);
    SsDoubles inner = table + shell.cell.index * SS_AXISYMMETRIC_ROW + 4 * polar.index;
    SsDoubles outer = inner + SS_AXISYMMETRIC_ROW;
    SsCubic c[4];
    for (ss_i64 i = 0; i < 4; ++i)
        c[i] = ss_hermite(shell.cell.t, inner[2 * i], inner[2 * i + 1], outer[2 * i], outer[2 * i + 1]);
    const SsCubic across = ss_hermite(polar.t, c[0].value, c[1].value, c[2].value, c[3].value);
    const SsCubic radial = {across.value,
                            ss_hermite(polar.t, c[0].slope, c[1].slope, c[2].slope, c[3].slope).value};
    const double by_mu = across.slope * stretch * (SS_POLAR_CROWDING * squeeze);
    return ss_shell_field(p, shell, radial, ss_vec3(0.0, 0.0, by_mu));
}

/// The density that the interpolated field has by Poisson's equation, from central differences.
SS_FN double ss_expansion_density(SsPartRef p, SsDoubles table, SsVec3 x, bool multipole) {
    const double h = 0x1p-14 * ss_sqrt(ss_nonzero_radius2(x));
    double inflow = 0.0;
    for (int face = 0; face < 6; ++face) {
        const double side = face < 3 ? 1.0 : -1.0;
        const SsVec3 normal =
            ss_vec3(face % 3 == 0 ? side : 0.0, face % 3 == 1 ? side : 0.0, face % 3 == 2 ? side : 0.0);
        const SsVec3 at = ss_add_multiple(x, h, normal);
        const SsLocalField field =
            multipole ? ss_multipole_field(p, table, at) : ss_axisymmetric_field(p, table, at);
        inflow -= ss_dot(field.acceleration, normal);
    }
    return inflow / (8.0 * SS_PI * h);
}

SS_FN SsVec3 ss_add_harmonics(SsVec3 sum, SsPartRef p, SsDoubles table, SsVec3 x) {
    return ss_add(sum, ss_multipole_field(p, table, x).acceleration);
}
SS_FN double ss_harmonics_density(SsPartRef p, SsDoubles table, SsVec3 x) {
    return ss_expansion_density(p, table, x, true);
}

SS_FN SsVec3 ss_add_axisymmetric(SsVec3 sum, SsPartRef p, SsDoubles table, SsVec3 x) {
    return ss_add(sum, ss_axisymmetric_field(p, table, x).acceleration);
}
SS_FN double ss_axisymmetric_density(SsPartRef p, SsDoubles table, SsVec3 x) {
    return ss_expansion_density(p, table, x, false);
}

#endif
