// The walk's rules: how a group of targets treats a cell, and in what order it meets the cells.
//
// A walk keeps a stack. It starts with the siblings of the group's ancestors and of the group, from
// the root down. Each round takes the top ss_batch_size cells, judges them from the lowest up, and
// pushes both children of each opened one. The list of points starts with the group's own bodies.
#ifndef STARSTREAM_NBODY_GRAVITY_OPENING_H
#define STARSTREAM_NBODY_GRAVITY_OPENING_H

#include "nbody/gravity/radix_tree.h"

#define SS_BATCH_SIZE 64
#define SS_STACK_SIZE 512

/// Verdicts on a cell.
#define SS_SKIP 0U     // it has no mass
#define SS_OPEN 1U     // its children go on the stack
#define SS_DISTANT 2U  // it joins the group's Taylor series
#define SS_CELL 3U     // each target feels its monopole and quadrupole
#define SS_POINTS 4U   // each target feels its bodies, or its centre of mass alone

/// The accuracy asked for. A cell of mass m and extent b is at softened distance s from the group's
/// box, and r from its centre; the group's own extent is g. The last three are the ss_log of the
/// largest error allowed, as a share of an estimate of the group's acceleration.
typedef struct SsOpening {
    float angle2;    ///< no expansion is used beyond this (b / s)^2
    float distant2;  ///< nor the Taylor series beyond this (g / r)^2
    float rough2;    ///< sums are rough below this (g / eps)^2
    int quadrupole;  ///< bounds m b^3 / s^5
    int monopole;    ///< bounds m b^2 / s^4
    int series;      ///< bounds m g^3 / r^5
} SsOpening;

/// A group, as the verdicts need it.
typedef struct SsViewer {
    float origin[3];
    float centre[3];
    float half_size[3];
    float extent2;
    float eps2;
    int log_pull;
} SsViewer;

/// 2^16 log2 x, made linear between powers of two, for x >= 0.
SS_FN int ss_log(float x) { return (int)(ss_float_bits(x) >> 7) - (127 << 16); }

/// A nearly full stack shrinks the batch to one cell, from where it grows by no more than the depth.
SS_FN int ss_batch_size(int stacked) {
    const int room = SS_STACK_SIZE - SS_MAX_DEPTH - stacked;
    const int most = room < 1 ? 1 : room < SS_BATCH_SIZE ? room : SS_BATCH_SIZE;
    return stacked < most ? stacked : most;
}

/// Adds a cell's share to the estimate of a group's acceleration: roughly its mass over its squared
/// distance. The group's own cell comes first, and then the cells that start the walk.
SS_FN float ss_add_pull(float pull, SS_GLOBAL const SsCell* cell, const float* origin, float eps2) {
    const float s2 = ss_norm2(cell->point.high[0] - origin[0], cell->point.high[1] - origin[1],
                              cell->point.high[2] - origin[2], ss_fmaf(0.25F, cell->extent2, eps2));
    const float reciprocal = ss_bits_float(0x7ef311c7U - ss_float_bits(s2));  // good to 6%
    return ss_fmaf(cell->point.mass, reciprocal, pull);
}

SS_FN SsViewer ss_viewer(const SsGroup* group, SS_GLOBAL const SsCell* cell, float eps2) {
    const SsViewer viewer = {{cell->point.high[0], cell->point.high[1], cell->point.high[2]},
                             {group->centre[0], group->centre[1], group->centre[2]},
                             {group->half_size[0], group->half_size[1], group->half_size[2]},
                             cell->extent2,
                             eps2,
                             0};
    return viewer;
}

/// Whether the group's near sums may use one float for each offset, and the cheaper square root.
SS_FN bool ss_is_rough(const SsOpening* opening, const SsViewer* viewer) {
    return viewer->extent2 < opening->rough2 * viewer->eps2;
}

SS_FN float ss_outside(float offset, float centre, float half_size) {
    return ss_maxf(ss_maxf(offset - centre, centre - offset) - half_size, 0.0F);
}

/// Judges cell number `index`, of which only the high position, mass, extent and link are read.
/// For SS_OPEN, `entry` becomes the first child; for SS_POINTS, a link to the sources.
SS_FN ss_u32 ss_judge(const SsOpening* opening, const SsViewer* viewer, const SsCell* cell, ss_u32 index,
                      ss_u32* entry) {
    const float x = cell->point.high[0] - viewer->origin[0];
    const float y = cell->point.high[1] - viewer->origin[1];
    const float z = cell->point.high[2] - viewer->origin[2];
    const float s2 = ss_norm2(ss_outside(x, viewer->centre[0], viewer->half_size[0]),
                              ss_outside(y, viewer->centre[1], viewer->half_size[1]),
                              ss_outside(z, viewer->centre[2], viewer->half_size[2]), viewer->eps2);
    const float r2 = ss_norm2(x, y, z, viewer->eps2);
    const int weight = ss_log(cell->point.mass) - viewer->log_pull;
    const int angle2 = ss_log(cell->extent2) - ss_log(s2);
    const int point_error = weight - ss_log(s2) + angle2;
    const int series_error = weight - ss_log(r2) + ((3 * (ss_log(viewer->extent2) - ss_log(r2))) >> 1);
    const ss_u32 bodies = ss_link_count(cell->link);

    // Bitwise operators keep this free of branches, for the CPU's vector units.
    const int accepted =
        (cell->extent2 <= opening->angle2 * s2) & (point_error + (angle2 >> 1) <= opening->quadrupole);
    const int distant =
        accepted & (viewer->extent2 <= opening->distant2 * r2) & (series_error <= opening->series);
    const int as_point = accepted & (point_error <= opening->monopole);
    // Two bodies cost no more than their quadrupole.
    const int as_cell = accepted & (bodies - 1U > 1U);

    ss_u32 verdict = bodies != 0 ? SS_POINTS : SS_OPEN;
    ss_u32 value = bodies != 0 ? cell->link : ss_link_index(cell->link);
    verdict = as_cell ? SS_CELL : verdict;
    verdict = as_point ? SS_POINTS : verdict;
    value = as_point ? ss_link(index | SS_CELL_FLAG, 1) : value;
    verdict = distant ? SS_DISTANT : verdict;
    *entry = value;
    return cell->point.mass > 0.0F ? verdict : SS_SKIP;
}

#endif
