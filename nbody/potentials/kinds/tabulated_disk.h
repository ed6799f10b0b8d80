// The field of a thick exponential disk, interpolated in a table that tabulated_disk.cpp builds.
//
// The table holds (g_R / R, g_z / z), as ratios to those of a Plummer sphere of the same mass and a like
// size, at each pair of nodes (R, |z|), with |z| varying fastest.
//
// Both axes have the same nodes: each octave of 1 + length * per_unit is cut into equal
// cells, so a length's cell is in the leading bits of a double and takes no logarithm. A cell has
// five evenly spaced nodes and shares the outer two, which makes the field continuous.
#ifndef STARSTREAM_NBODY_POTENTIALS_KINDS_TABULATED_DISK_H
#define STARSTREAM_NBODY_POTENTIALS_KINDS_TABULATED_DISK_H

#include "nbody/potentials/kinds/spheres.h"

#define SS_DISK_CELL_BITS 2  // log2 of the cells in an octave
#define SS_DISK_DEGREE 4     // of the polynomial in a cell

typedef struct SsDiskStencil {
    ss_i64 cell;
    double weights[SS_DISK_DEGREE + 1];
} SsDiskStencil;

/// The cell of a length, and Lagrange's weights for its nodes.
SS_FN SsDiskStencil ss_disk_stencil(SsPartRef disk, double length) {
    const ss_u64 one = ss_double_bits(1.0);
    const ss_u64 bits = ss_double_bits(ss_fma(length, disk->grid.per_unit, 1.0)) - one;
    const double t = ss_fma(ss_bits_double(((bits << (12 + SS_DISK_CELL_BITS)) >> 12) | one), 4.0, -4.0);
    const double low = t * (t - 1.0);
    const double high = (t - 3.0) * (t - 4.0);
    const double middle = (t - 2.0) * (1.0 / 24.0);
    SsDiskStencil stencil;
    stencil.cell = (ss_i64)(bits >> (52 - SS_DISK_CELL_BITS));  // past any table for a NaN
    stencil.weights[0] = (t - 1.0) * (middle * high);
    stencil.weights[1] = -4.0 * t * (middle * high);
    stencil.weights[2] = 0.25 * low * high;
    stencil.weights[3] = -4.0 * (t - 4.0) * (middle * low);
    stencil.weights[4] = (t - 3.0) * (middle * low);
    return stencil;
}

/// -g / x for that Plummer sphere.
SS_FN double ss_disk_reference_pull(double mass, double a, double b, double r2) {
    return ss_plummer_pull(mass, ss_fma(a, a, ss_fma(b, b, r2)));
}

SS_FN SsVec3 ss_add_tabulated_disk(SsVec3 sum, SsPartRef disk, SsDoubles table, SsVec3 x) {
    const double cylinder2 = ss_cylinder2(x);
    const SsDiskStencil rows = ss_disk_stencil(disk, ss_sqrt(cylinder2));
    const SsDiskStencil columns = ss_disk_stencil(disk, ss_abs(x.z));
    const double pull = ss_disk_reference_pull(disk->mass, disk->a, disk->b, ss_fma(x.z, x.z, cylinder2));
    if (rows.cell >= disk->grid.cells || columns.cell >= disk->grid.cells)
        return ss_add_multiple(sum, -pull, x);
    const ss_i64 nodes = SS_DISK_DEGREE * disk->grid.cells + 1;
    const ss_i64 corner = SS_DISK_DEGREE * (rows.cell * nodes + columns.cell);
    double radial = 0.0;
    double vertical = 0.0;
    for (int i = 0; i <= SS_DISK_DEGREE; ++i) {
        SsDoubles row = table + 2 * (corner + i * nodes);
        double row_radial = 0.0;
        double row_vertical = 0.0;
        for (ss_i64 j = 0; j <= SS_DISK_DEGREE; ++j) {
            row_radial = ss_fma(columns.weights[j], row[2 * j], row_radial);
            row_vertical = ss_fma(columns.weights[j], row[2 * j + 1], row_vertical);
        }
        radial = ss_fma(rows.weights[i], row_radial, radial);
        vertical = ss_fma(rows.weights[i], row_vertical, vertical);
    }
    return ss_add_cylindrical(sum, pull * radial, pull * vertical, x);
}

/// The vertical profile is exp(-|z| / b) if `shape` is 1, and sech^2(z / b) if it is 2.
SS_FN double ss_tabulated_disk_density(SsPartRef disk, SsDoubles table, SsVec3 x) {
    (void)table;
    const double central = disk->mass / (2.0 * SS_PI * disk->a * disk->a * disk->b);
    const double column = central * ss_exp(-ss_sqrt(ss_cylinder2(x)) / disk->a);
    const double decay = ss_exp(-disk->shape * ss_abs(x.z) / disk->b);
    const double sech2 = column * 2.0 * decay / ((1.0 + decay) * (1.0 + decay));
    return disk->shape == 1.0 ? column * 0.5 * decay : sech2;
}

#endif
