// The binary radix tree of the sorted keys (Karras 2012, HPG, 33). Each gap between two neighbours
// splits exactly one node, so any node can be found on its own, with no pass for each level.
#ifndef STARSTREAM_NBODY_GRAVITY_RADIX_TREE_H
#define STARSTREAM_NBODY_GRAVITY_RADIX_TREE_H

#include "nbody/gravity/records.h"

/// More than the depth of any tree: 63 bits of key, then 24 of rank.
#define SS_MAX_DEPTH 96

/// The bodies from `first` to `last`, both included.
typedef struct SsRun {
    int first;
    int last;
} SsRun;

/// The leading bits that two bodies share. Equal keys go on with their ranks.
SS_FN int ss_shared_bits(SS_GLOBAL const ss_u64* keys, int a, int b) {
    const ss_u64 difference = keys[a] ^ keys[b];
    return difference != 0 ? ss_leading_zeros(difference) : 64 + ss_leading_zeros((ss_u64)(a ^ b));
}

/// Whether body `b` exists and shares more than `depth` bits with another body `a`.
SS_FN bool ss_within(SS_GLOBAL const ss_u64* keys, int count, int a, int b, int depth) {
    return (ss_u32)b < (ss_u32)count && ss_shared_bits(keys, a, b) > depth;
}

/// The farthest body from `start`, in direction +1 or -1, that shares more than `depth` bits with
/// it. It is less than `bound` away, a power of two.
SS_FN int ss_farthest(SS_GLOBAL const ss_u64* keys, int count, int start, int direction, int depth,
                      int bound) {
    int end = start;
    for (int step = bound / 2; step > 0; step /= 2) {
        const int next = end + direction * step;
        end = ss_within(keys, count, start, next, depth) ? next : end;
    }
    return end;
}

/// The last body of the first child of a node of two or more.
SS_FN int ss_split(SS_GLOBAL const ss_u64* keys, int count, SsRun node) {
    const int bound = 1 << (64 - ss_leading_zeros((ss_u64)(node.last - node.first)));
    return ss_farthest(keys, count, node.first, 1, ss_shared_bits(keys, node.first, node.last), bound);
}

/// Child `side` (0 or 1) of the node that splits after body `split`.
SS_FN SsRun ss_child(SS_GLOBAL const ss_u64* keys, int count, int split, int side) {
    const int depth = ss_shared_bits(keys, split, split + 1);
    const int start = split + side;
    const int direction = 2 * side - 1;
    int bound = SS_LEAF_SIZE;
    while (ss_within(keys, count, start, start + direction * bound, depth)) bound *= 8;
    const int end = ss_farthest(keys, count, start, direction, depth, bound);
    const SsRun run = {side ? start : end, side ? end : start};
    return run;
}

/// Whether that child's parent holds more than `size` bodies.
SS_FN bool ss_parent_exceeds(SS_GLOBAL const ss_u64* keys, int count, int split, int side, SsRun child,
                             int size) {
    const int end = side ? child.last : child.first;
    return ss_within(keys, count, end, side ? end - size : end + size,
                     ss_shared_bits(keys, split, split + 1) - 1);
}

#endif
