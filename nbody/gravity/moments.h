// A cell's mass, moments and bounds. They are summed from pieces: the aligned runs of 4, 16, 64 ...
// sorted bodies. The order of each sum then follows from the cell's own range, and no cell waits
// for its children.
#ifndef STARSTREAM_NBODY_GRAVITY_MOMENTS_H
#define STARSTREAM_NBODY_GRAVITY_MOMENTS_H

#include "nbody/gravity/pair.h"
#include "nbody/gravity/radix_tree.h"

#define SS_PIECE_BITS 2
#define SS_PIECE_SIZE (1 << SS_PIECE_BITS)

/// Sums over some bodies, at offsets y from `origin`, which is near the first of them.
typedef struct SS_ALIGNED SsSums {
    float origin[3];
    float mass;
    float first[3];   ///< sum m y
    float second[6];  ///< sum m y y, as xx, yy, zz, xy, xz, yz
    float lower[3];   ///< the least y
    float upper[3];
} SsSums;

/// The two axes of entry `k` of a symmetric tensor.
SS_FN int ss_row(int k) { return k < 3 ? k : k / 5; }
SS_FN int ss_column(int k) { return k < 3 ? k : 1 + k / 4; }

SS_FN SsSums ss_no_sums(SS_GLOBAL const float* origin) {
    const float far = 0x1p100F;
    const SsSums sums = {{origin[0], origin[1], origin[2]},
                         0.0F,
                         {0.0F, 0.0F, 0.0F},
                         {0.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F},
                         {far, far, far},
                         {-far, -far, -far}};
    return sums;
}

SS_FN void ss_add_body(SsSums* sums, SsPoint body) {
    float y[3];
    float weighted[3];
    sums->mass += body.mass;
    for (int a = 0; a < 3; ++a) {
        y[a] = ss_from(sums->origin[a], body.high[a], body.low[a]);
        weighted[a] = body.mass * y[a];
        sums->first[a] += weighted[a];
        sums->lower[a] = ss_minf(sums->lower[a], y[a]);
        sums->upper[a] = ss_maxf(sums->upper[a], y[a]);
    }
    for (int k = 0; k < 6; ++k) {
        sums->second[k] = ss_fmaf(weighted[ss_row(k)], y[ss_column(k)], sums->second[k]);
    }
}

SS_FN void ss_add_piece(SsSums* sums, SsSums piece) {
    float shift[3];
    float first[3];
    sums->mass += piece.mass;
    for (int a = 0; a < 3; ++a) {
        shift[a] = piece.origin[a] - sums->origin[a];
        first[a] = ss_fmaf(piece.mass, shift[a], piece.first[a]);
        sums->first[a] += first[a];
        sums->lower[a] = ss_minf(sums->lower[a], piece.lower[a] + shift[a]);
        sums->upper[a] = ss_maxf(sums->upper[a], piece.upper[a] + shift[a]);
    }
    for (int k = 0; k < 6; ++k) {
        const int a = ss_row(k);
        const int b = ss_column(k);
        sums->second[k] += ss_fmaf(first[a], shift[b], ss_fmaf(shift[a], piece.first[b], piece.second[k]));
    }
}

/// Where the pieces of 4^level bodies begin, for level >= 1. Only whole pieces are kept.
SS_FN int ss_level_start(int count, int level) {
    int start = 0;
    for (int below = 1; below < level; ++below) start += count >> (SS_PIECE_BITS * below);
    return start;
}

/// Makes piece `index` of a level from the level below it.
SS_FN void ss_make_piece(SS_GLOBAL const SsPoint* points, SS_GLOBAL SsSums* pieces, int count, int level,
                         int index) {
    const int first = index * SS_PIECE_SIZE;
    SsSums sums;
    if (level == 1) {
        sums = ss_no_sums(points[first].high);
        for (int i = 0; i < SS_PIECE_SIZE; ++i) ss_add_body(&sums, points[first + i]);
    } else {
        SS_GLOBAL const SsSums* parts = pieces + ss_level_start(count, level - 1) + first;
        sums = parts[0];
        for (int i = 1; i < SS_PIECE_SIZE; ++i) ss_add_piece(&sums, parts[i]);
    }
    pieces[ss_level_start(count, level) + index] = sums;
}

/// A leaf adds its bodies in order. A larger cell adds, level by level, what sticks out at its start
/// and then at its end.
SS_FN SsSums ss_sum_run(SS_GLOBAL const SsPoint* points, SS_GLOBAL const SsSums* pieces, int count,
                        SsRun run) {
    const int mask = SS_PIECE_SIZE - 1;
    SsSums sums = ss_no_sums(points[run.first].high);
    int begin = run.first;
    int end = run.last + 1;
    bool bodies = true;
    while (begin < end) {
        const int size = end - begin;
        const bool whole = size <= (bodies ? SS_LEAF_SIZE : SS_PIECE_SIZE);
        const int head = whole ? size : -begin & mask;
        const int parts = whole ? size : head + (end & mask);
        const int gap = size - parts;
        if (bodies) {
            for (int i = 0; i < parts; ++i) ss_add_body(&sums, points[begin + i + (i < head ? 0 : gap)]);
        } else {
            for (int i = 0; i < parts; ++i) ss_add_piece(&sums, pieces[begin + i + (i < head ? 0 : gap)]);
            count >>= SS_PIECE_BITS;
            pieces += count;
        }
        begin = (begin + head) >> SS_PIECE_BITS;
        end = begin + (gap >> SS_PIECE_BITS);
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
        centre[a] = sums.first[a] * per_mass;
        cell->point.high[a] = sums.origin[a] + centre[a];
        const float moved = cell->point.high[a] - sums.origin[a];
        cell->point.low[a] = centre[a] - moved;
        box->centre[a] = 0.5F * (sums.lower[a] + sums.upper[a]) - moved;
        // The margin covers the rounding of an offset across the box.
        box->half_size[a] = (0.5F + 0x1p-19F) * (sums.upper[a] - sums.lower[a]);
        reach[a] = ss_maxf(box->centre[a], -box->centre[a]) + box->half_size[a];
    }
    for (int k = 0; k < 6; ++k) {
        cell->moment[k] = 3.0F * ss_fmaf(-sums.first[ss_row(k)], centre[ss_column(k)], sums.second[k]);
    }
    cell->point.mass = sums.mass;
    cell->point.spread = 0.5F * ((cell->moment[0] + cell->moment[1]) + cell->moment[2]);
    cell->extent2 = ss_norm2(reach[0], reach[1], reach[2], 0.0F);
}

#endif
