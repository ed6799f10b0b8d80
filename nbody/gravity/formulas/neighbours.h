// A group's neighbours: the bodies whose pull on it changes too fast to be summed once in a window
// of several steps (after Ahmad & Cohen 1973, J. Comput. Phys. 12, 389). The walk lists those of
// its points that qualify, in their order, until the list is full.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_NEIGHBOURS_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_NEIGHBOURS_H

#include "nbody/gravity/formulas/opening.h"
#include "nbody/gravity/formulas/pair.h"

#define SS_MOST_NEIGHBOURS 1024

/// The longest list that a group may have: about 650. All lists and all groups so fit in 80 bytes a body.
SS_FN int ss_neighbour_places(int bodies, int groups) {
    return ss_clamp_int(20 * bodies / groups - (int)(sizeof(SsGroup) / sizeof(ss_u32)), 0,
                        SS_MOST_NEIGHBOURS);
}

#define SS_RANK_BITS 24

/// An index with a softening class as its label. A list's entries are ranks in this form.
SS_FN ss_u32 ss_labelled(ss_u32 index, ss_u32 label) { return label << SS_RANK_BITS | index; }
SS_FN ss_u32 ss_labelled_index(ss_u32 entry) { return entry & ((1U << SS_RANK_BITS) - 1); }
SS_FN ss_u32 ss_label(ss_u32 entry) { return entry >> SS_RANK_BITS; }

/// A body of mass m at softened distance s travels L in a window. The trapezoidal rule then misses about
/// m L^2 / s^4 of its mean pull. It is a neighbour if that matters beside the group's acceleration at any
/// time in the window, for any target but itself. The test is on m / s^3, which the walk has at hand, and
/// is exact for a body of the mean mass. This returns the bound, which is infinite without windows.
SS_FN float ss_neighbour_bound(const SsOpening* opening, const SsTargets* targets) {
    const int log_travel2 = ss_fixed_log2(targets->travel2);
    const int log_radius = (opening->mean_mass + log_travel2 - targets->log_pull - opening->neighbour) >> 2;
    const float radius = ss_fixed_exp2(log_travel2 >> 1) + ss_fixed_exp2(log_radius);
    return targets->travel2 > 0.0F ? ss_fixed_exp2(opening->mean_mass - 3 * ss_fixed_log2(radius))
                                   : ss_bits_float(0x7f800000U);
}

#endif
