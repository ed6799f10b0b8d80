// The walk's rules: how a group of targets treats a cell, and in what order it meets the cells.
//
// A group walks one softening class of sources after another, its own first. A walk keeps a stack. In
// the group's own class, it starts with the siblings of the group's ancestors and of the group, from
// the root down. In another, it starts with the siblings along the path that ss_nearer_child takes,
// and that path's end. Each round takes the top ss_batch_size cells, judges them from the lowest up,
// and pushes both children of each opened one. The list of points starts with the group's own bodies.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_OPENING_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_OPENING_H

#include "nbody/gravity/formulas/grains.h"
#include "nbody/gravity/formulas/radix_tree.h"

#define SS_BATCH_SIZE 64
#define SS_STACK_SIZE 512

/// Verdicts on a cell.
#define SS_SKIP 0U     // it has no mass
#define SS_OPEN 1U     // its children go on the stack
#define SS_DISTANT 2U  // it joins the group's Taylor series
#define SS_CELL 3U     // each target feels its monopole and quadrupole
#define SS_POINTS 4U   // each target feels its bodies, or its centre of mass alone

/// The accuracy asked for. A cell of mass m and extent b is at softened distance s from the group's
/// box, and r from its centre; the group's own extent is g. The four bounds are the ss_fixed_log2 of the
/// largest error allowed, as a share of an estimate of the group's acceleration.
typedef struct SsOpening {
    float angle2;    ///< no expansion is used beyond this (b / s)^2
    float distant2;  ///< nor the Taylor series beyond this (g / r)^2
    float compact2;  ///< a group is compact below this (g / eps)^2
    int quadrupole;  ///< bounds m b^3 / s^5
    int monopole;    ///< bounds m b^2 / s^4
    int series;      ///< bounds m g^3 / r^5
    int neighbour;   ///< see ss_neighbour_bound
    int mean_mass;   ///< the ss_fixed_log2 of a body's
} SsOpening;

/// A group, as the verdicts need it.
typedef struct SsTargets {
    float origin[3];
    float centre[3];
    float half_size[3];
    float extent2;
    float travel2;  ///< of its neighbours in a window, squared
    float eps2;     ///< between the group and the class of sources in hand
    int log_pull;   ///< the ss_fixed_log2 of the estimate of its acceleration
} SsTargets;

/// 2^16 log2 x, made linear between powers of two, for x >= 0.
SS_FN int ss_fixed_log2(float x) { return (int)(ss_float_bits(x) >> 7) - (127 << 16); }

/// Its inverse, within the normal floats.
SS_FN float ss_fixed_exp2(int x) {
    return ss_bits_float((ss_u32)(ss_clamp_int(x, -126 * 65536, 127 * 65536) + (127 << 16)) << 7);
}

/// A nearly full stack shrinks the batch to one cell, from where it grows by no more than the depth.
SS_FN int ss_batch_size(int stacked) {
    const int room = SS_STACK_SIZE - SS_MAX_DEPTH - stacked;
    const int most = room < 1 ? 1 : room < SS_BATCH_SIZE ? room : SS_BATCH_SIZE;
    return stacked < most ? stacked : most;
}

/// Leaves the softening and the pull to be set. `travel` is the WindowRule's, in the tree's units. It is
/// the same for all groups, so it is cut down for those that are too small to be so hot.
SS_FN SsTargets ss_targets(const SsGroup* group, SS_GLOBAL const SsCell* cells, float travel) {
    SS_GLOBAL const SsCell* cell = cells + group->cell;
    const float size2 = ss_maxf(cell->extent2, cells[group->cell ^ 1U].extent2);
    const SsTargets targets = {{cell->point.high[0], cell->point.high[1], cell->point.high[2]},
                               {group->centre[0], group->centre[1], group->centre[2]},
                               {group->half_size[0], group->half_size[1], group->half_size[2]},
                               cell->extent2,
                               ss_minf(travel * travel, 0.125F * size2),
                               0.0F,
                               0};
    return targets;
}

/// Whether the group is so small beside the softening that its near sums may use one float for each
/// offset, and the cheaper square root.
SS_FN bool ss_is_compact(const SsOpening* opening, const SsTargets* targets, float least_eps2) {
    return targets->extent2 < opening->compact2 * least_eps2;
}

/// The class of sources that is `turn` places after a group's own.
SS_FN ss_u32 ss_source_class(ss_u32 own, int turn, int classes) {
    return own + turn < (ss_u32)classes ? own + turn : own + turn - classes;
}

/// The squared distance between the centres of mass of a cell and the group, plus `plus`.
SS_FN float ss_separation2(SS_GLOBAL const SsCell* cell, const SsTargets* targets, float plus) {
    return ss_norm2(cell->point.high[0] - targets->origin[0], cell->point.high[1] - targets->origin[1],
                    cell->point.high[2] - targets->origin[2], plus);
}

/// Adds the share of a cell that starts a walk to the estimate of the group's acceleration. It is
/// m d^2 / (d^2 + eps^2)^2, for a typical distance d between their bodies: m / d^2 from afar, and nearly
/// 0 for coincident bodies, which do not pull each other. The group's own bodies are left out, since
/// their pulls on each other cancel over a few steps, while the errors of the cells add up.
SS_FN float ss_add_pull(float pull, SS_GLOBAL const SsCell* cell, const SsTargets* targets) {
    const float sizes2 = ss_fmaf(0.0625F, cell->extent2, 0.25F * targets->extent2);
    // A distance that the high parts of the positions cannot resolve counts as none.
    const float* origin = targets->origin;
    const float resolution2 = 0x1p-44F * ss_norm2(origin[0], origin[1], origin[2], 0x1p-56F);
    const float d2 = ss_maxf(ss_separation2(cell, targets, sizes2) - resolution2, 0.0F);
    const float reciprocal = ss_bits_float(0x7ef311c7U - ss_float_bits(d2 + targets->eps2));  // good to 6%
    // No term is negative, so the small constants here keep every result from underflowing.
    return ss_fmaf(cell->point.mass * ss_fmaf(d2, reciprocal, 0x1p-90F), reciprocal, pull + 0x1p-120F);
}

/// The `log_pull` for an estimate. Where bodies cross their group quickly, as in a dwarf's core, their
/// accelerations turn quickly too and partly cancel, while a window's errors count in full. The estimate
/// is lowered there.
SS_FN int ss_log_pull(float pull, const SsTargets* targets) {
    const float size2 = ss_fmaf(8.0F, targets->travel2, targets->extent2);
    return ss_fixed_log2(pull) + ss_fixed_log2(size2) -
           ss_fixed_log2(ss_fmaf(100.0F, targets->travel2, size2));
}

/// Whether the path towards the group goes on below this cell of another class.
SS_FN bool ss_surrounds(SS_GLOBAL const SsCell* cell, const SsTargets* targets) {
    return ss_link_count(cell->link) == 0 && cell->extent2 > ss_separation2(cell, targets, targets->extent2);
}

SS_FN ss_u32 ss_nearer_child(SS_GLOBAL const SsCell* cells, ss_u32 parent, const SsTargets* targets) {
    const ss_u32 first = ss_link_index(cells[parent].link);
    return first +
           (ss_separation2(cells + first + 1, targets, 0.0F) < ss_separation2(cells + first, targets, 0.0F));
}

/// Adds the shares of the cells that start the walk of another class, whose root is `cell`.
SS_FN float ss_add_class_pull(float pull, SS_GLOBAL const SsCell* cells, ss_u32 cell,
                              const SsTargets* targets) {
    while (ss_surrounds(cells + cell, targets)) {
        cell = ss_nearer_child(cells, cell, targets);
        pull = ss_add_pull(pull, cells + (cell ^ 1U), targets);
    }
    return ss_add_pull(pull, cells + cell, targets);
}

SS_FN float ss_outside(float offset, float centre, float half_size) {
    return ss_maxf(ss_maxf(offset - centre, centre - offset) - half_size, 0.0F);
}

/// The squared distance from a point to the group's box, plus `plus`.
SS_FN float ss_box_distance2(const float* at, const SsTargets* targets, float plus) {
    return ss_norm2(ss_outside(at[0] - targets->origin[0], targets->centre[0], targets->half_size[0]),
                    ss_outside(at[1] - targets->origin[1], targets->centre[1], targets->half_size[1]),
                    ss_outside(at[2] - targets->origin[2], targets->centre[2], targets->half_size[2]), plus);
}

/// Judges cell number `index`, of which only the high position, mass, extent and link are read.
/// For SS_OPEN, `entry` becomes the first child; for SS_POINTS, a link to the sources.
SS_FN ss_u32 ss_judge(const SsOpening* opening, const SsTargets* targets, const SsCell* cell, ss_u32 index,
                      ss_u32* entry) {
    const float s2 = ss_box_distance2(cell->point.high, targets, targets->eps2);
    const float r2 =
        ss_norm2(cell->point.high[0] - targets->origin[0], cell->point.high[1] - targets->origin[1],
                 cell->point.high[2] - targets->origin[2], targets->eps2);
    const int weight = ss_fixed_log2(cell->point.mass) - targets->log_pull;
    const int angle2 = ss_fixed_log2(cell->extent2) - ss_fixed_log2(s2);
    const int point_error = weight - ss_fixed_log2(s2) + angle2;
    const int series_error =
        weight - ss_fixed_log2(r2) + ((3 * (ss_fixed_log2(targets->extent2) - ss_fixed_log2(r2))) >> 1);
    const ss_u32 bodies = ss_link_count(cell->link);

    // Bitwise operators keep this free of branches, for the CPU's vector units.
    // A cell within three times the travel may hold a neighbour, and is never accepted.
    const int accepted = (cell->extent2 <= opening->angle2 * s2) &
                         (ss_fmaf(9.0F, targets->travel2, cell->extent2) <= s2) &
                         (point_error + (angle2 >> 1) <= opening->quadrupole);
    const int distant =
        accepted & (targets->extent2 <= opening->distant2 * r2) & (series_error <= opening->series);
    const int as_point = accepted & (point_error <= opening->monopole) & (bodies != 1U);
    // A leaf of one or two bodies costs no more than its quadrupole. Other cells count 0 bodies.
    const int as_cell = accepted & (bodies != 1U) & (bodies != 2U);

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
