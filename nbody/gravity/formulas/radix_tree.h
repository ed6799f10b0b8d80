// The binary radix tree of the sorted keys (Karras 2012, HPG, 33). Each gap between two neighbours
// splits exactly one node, so any node can be found on its own, with no pass for each level.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_RADIX_TREE_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_RADIX_TREE_H

#include "nbody/gravity/formulas/keys.h"

/// The bodies from `first` to `last`, both included.
typedef struct SsRun {
    int first;
    int last;
} SsRun;

/// Whether body `b` exists and has an ss_shared_depth above `depth` with another body `a`.
SS_FN bool ss_within(SsKeys keys, int a, int b, int depth) {
    return (ss_u32)b < (ss_u32)keys.count && ss_shared_depth(keys, a, b) > depth;
}

/// The farthest body from `start`, in direction +1 or -1, that is ss_within `depth` of it.
/// It is less than `bound` away, a power of two.
SS_FN int ss_farthest(SsKeys keys, int start, int direction, int depth, int bound) {
    int end = start;
    for (int step = bound / 2; step > 0; step /= 2) {
        const int next = end + direction * step;
        end = ss_within(keys, start, next, depth) ? next : end;
    }
    return end;
}

/// The last body of the first child of a node of two or more.
SS_FN int ss_split(SsKeys keys, SsRun node) {
    const int bound = 1 << (64 - ss_leading_zeros((ss_u64)(node.last - node.first)));
    return ss_farthest(keys, node.first, 1, ss_shared_depth(keys, node.first, node.last), bound);
}

/// Child `side` (0 or 1) of the node that splits after body `split`.
SS_FN SsRun ss_child(SsKeys keys, int split, int side) {
    const int depth = ss_shared_depth(keys, split, split + 1);
    const int start = split + side;
    const int direction = 2 * side - 1;
    int bound = SS_LEAF_SIZE;
    while (ss_within(keys, start, start + direction * bound, depth)) bound *= 8;
    const int end = ss_farthest(keys, start, direction, depth, bound);
    const SsRun run = {side ? start : end, side ? end : start};
    return run;
}

/// Whether that child's parent holds more than `size` bodies.
SS_FN bool ss_parent_exceeds(SsKeys keys, int split, int side, SsRun child, int size) {
    const int end = side ? child.last : child.first;
    return ss_within(keys, end, side ? end - size : end + size, ss_shared_depth(keys, split, split + 1) - 1);
}

/// A leaf is small and of one softening class, so that a walk meets one softening at a time.
SS_FN bool ss_is_leaf(SsKeys keys, SsRun node) {
    return node.last - node.first < SS_LEAF_SIZE && !ss_mixes_classes(keys, node.first, node.last);
}

/// Whether a child of the node that splits after body `split` holds all of one class among several.
SS_FN bool ss_is_class_root(SsKeys keys, int split, SsRun child) {
    return ss_mixes_classes(keys, split, split + 1) && !ss_mixes_classes(keys, child.first, child.last);
}

/// Whether that child is a group, given whether its parent has too many bodies to be one.
SS_FN bool ss_is_group(SsKeys keys, int split, SsRun child, bool parent_is_large) {
    return child.last - child.first < SS_GROUP_SIZE && !ss_mixes_classes(keys, child.first, child.last) &&
           (parent_is_large || ss_mixes_classes(keys, split, split + 1));
}

#endif
