// A cell's mass, moments and bounds. They are summed from spans: the aligned runs of 4, 16, 64 ...
// sorted bodies. The order of each sum then follows from the cell's own range, and no cell waits
// for its children.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_MOMENTS_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_MOMENTS_H

#include "nbody/gravity/formulas/pair.h"
#include "nbody/gravity/formulas/radix_tree.h"

#define SS_SPAN_BITS 2
#define SS_SPAN_SIZE (1 << SS_SPAN_BITS)

/// Sums over some bodies, at offsets y from the first of them, which is at high + low. Coincident
/// bodies so make a cell that is exactly where they are, and does not pull them.
typedef struct SS_ALIGNED SsSums {
    float high[3];
    float mass;
    float low[3];
    float first[3];   ///< sum m y
    float second[6];  ///< sum m y y, as xx, yy, zz, xy, xz, yz
    float lower[3];   ///< the least y
    float upper[3];
} SsSums;

/// The two axes of entry `k` of a symmetric tensor: xx, yy, zz, xy, xz, yz.
SS_FN int ss_row(int k) { return k < 3 ? k : k == 5 ? 1 : 0; }
SS_FN int ss_column(int k) { return k < 3 ? k : k == 3 ? 1 : 2; }

/// Member by member: Mesa 22's compiler crashes on an initialiser that is mostly zeros.
SS_FN SsSums ss_no_sums(SS_GLOBAL const SsPoint* first) {
    SsSums sums;
    sums.mass = 0.0F;
    for (int a = 0; a < 3; ++a) {
        sums.high[a] = first->high[a];
        sums.low[a] = first->low[a];
        sums.first[a] = sums.second[a] = sums.second[a + 3] = 0.0F;
        sums.lower[a] = 0x1p100F;
        sums.upper[a] = -0x1p100F;
    }
    return sums;
}

SS_FN void ss_add_body(SsSums* sums, SsPoint body) {
    float y[3];
    float weighted[3];
    sums->mass += body.mass;
    for (int a = 0; a < 3; ++a) {
        y[a] = (body.high[a] - sums->high[a]) + (body.low[a] - sums->low[a]);
        weighted[a] = body.mass * y[a];
        sums->first[a] += weighted[a];
        sums->lower[a] = ss_minf(sums->lower[a], y[a]);
        sums->upper[a] = ss_maxf(sums->upper[a], y[a]);
    }
    for (int k = 0; k < 6; ++k) {
        sums->second[k] = ss_fmaf(weighted[ss_row(k)], y[ss_column(k)], sums->second[k]);
    }
}

SS_FN void ss_add_span(SsSums* sums, SsSums span) {
    float shift[3];
    float first[3];
    sums->mass += span.mass;
    for (int a = 0; a < 3; ++a) {
        shift[a] = (span.high[a] - sums->high[a]) + (span.low[a] - sums->low[a]);
        first[a] = ss_fmaf(span.mass, shift[a], span.first[a]);
        sums->first[a] += first[a];
        sums->lower[a] = ss_minf(sums->lower[a], span.lower[a] + shift[a]);
        sums->upper[a] = ss_maxf(sums->upper[a], span.upper[a] + shift[a]);
    }
    for (int k = 0; k < 6; ++k) {
        const int a = ss_row(k);
        const int b = ss_column(k);
        sums->second[k] += ss_fmaf(first[a], shift[b], ss_fmaf(shift[a], span.first[b], span.second[k]));
    }
}

/// Where the spans of 4^level bodies begin, for level >= 1. Only whole spans are kept.
SS_FN int ss_level_start(int count, int level) {
    int start = 0;
    for (int below = 1; below < level; ++below) start += count >> (SS_SPAN_BITS * below);
    return start;
}

/// Makes span `index` of a level from the level below it.
SS_FN void ss_make_span(SS_GLOBAL const SsPoint* points, SS_GLOBAL SsSums* spans, int count, int level,
                        int index) {
    const int first = index * SS_SPAN_SIZE;
    SsSums sums;
    if (level == 1) {
        sums = ss_no_sums(points + first);
        for (int i = 0; i < SS_SPAN_SIZE; ++i) ss_add_body(&sums, points[first + i]);
    } else {
        SS_GLOBAL const SsSums* parts = spans + ss_level_start(count, level - 1) + first;
        sums = parts[0];
        for (int i = 1; i < SS_SPAN_SIZE; ++i) ss_add_span(&sums, parts[i]);
    }
    spans[ss_level_start(count, level) + index] = sums;
}

/// A leaf adds its bodies in order. A larger cell adds, level by level, what sticks out at its start
/// and then at its end: the `head` before the first whole span of the next level, and the rest of its
/// `parts` after the last. The `gap` between them is left to that level.
SS_FN SsSums ss_sum_run(SS_GLOBAL const SsPoint* points, SS_GLOBAL const SsSums* spans, int count,
                        SsRun run) {
    const int mask = SS_SPAN_SIZE - 1;
    SsSums sums = ss_no_sums(points + run.first);
    int begin = run.first;
    int end = run.last + 1;
    bool bodies = true;
    while (begin < end) {
        const int size = end - begin;
        const bool whole = size <= (bodies ? SS_LEAF_SIZE : SS_SPAN_SIZE);
        const int head = whole ? size : -begin & mask;
        const int parts = whole ? size : head + (end & mask);
        const int gap = size - parts;
        if (bodies) {
            for (int i = 0; i < parts; ++i) ss_add_body(&sums, points[begin + i + (i < head ? 0 : gap)]);
        } else {
            for (int i = 0; i < parts; ++i) ss_add_span(&sums, spans[begin + i + (i < head ? 0 : gap)]);
            count >>= SS_SPAN_BITS;
            spans += count;
        }
        begin = (begin + head) >> SS_SPAN_BITS;
        end = begin + (gap >> SS_SPAN_BITS);
        bodies = false;
    }
    return sums;
}

/// 1 / x to a rounding. A division in double would not do: a compiler may narrow it to single
/// precision, which is inexact in OpenCL.
SS_FN float ss_reciprocal(float x) {
    const float root = ss_inv_sqrt(x);
    const float guess = root * root;
    return ss_fmaf(ss_fmaf(-x, guess, 1.0F), guess, guess);
}

/// Turns the sums into a cell about its centre of mass, and gives its box. Sets no index or count.
SS_FN void ss_finish_cell(SsSums sums, SsCell* cell, SsGroup* box) {
    const float per_mass = sums.mass > 0.0F ? ss_reciprocal(sums.mass) : 0.0F;
    float centre[3];
    float reach[3];
    for (int a = 0; a < 3; ++a) {
        centre[a] = ss_rounded_product(sums.first[a], per_mass, SS_LENGTH_GRAIN);
        const float from_high = sums.low[a] + centre[a];
        cell->point.high[a] = sums.high[a] + from_high;
        const float moved = cell->point.high[a] - sums.high[a];
        cell->point.low[a] = from_high - moved;
        box->centre[a] = 0.5F * (sums.lower[a] + sums.upper[a]) + (sums.low[a] - moved);
        // The margin covers the rounding of an offset across the box.
        box->half_size[a] = (0.5F + 0x1p-19F) * (sums.upper[a] - sums.lower[a]);
        reach[a] = ss_maxf(box->centre[a], -box->centre[a]) + box->half_size[a];
    }
    for (int k = 0; k < 6; ++k) {
        const float central = ss_fmaf(-sums.first[ss_row(k)], centre[ss_column(k)], sums.second[k]);
        cell->moment[k] = ss_rounded_product(3.0F, central, SS_MOMENT_GRAIN);
    }
    cell->point.mass = sums.mass;
    cell->point.spread = 0.5F * ((cell->moment[0] + cell->moment[1]) + cell->moment[2]);
    cell->extent2 = ss_norm2(reach[0], reach[1], reach[2], 0.0F);
}

#endif
