// The CPU's inner loops, compiled for each SIMD level. Each call is one task of a parallel loop.
#pragma once

#include "common/simd.hpp"
#include "nbody/gravity/frame.h"
#include "nbody/gravity/interactions.hpp"
#include "nbody/gravity/moments.h"
#include "nbody/gravity/opening.h"

namespace starstream::nbody {

/// Positions in kpc, in the bodies' own order.
struct Positions {
    const double* x;
    const double* y;
    const double* z;
};

/// Which of 64 gaps between sorted bodies split a node that has children, and the number of such
/// gaps before them. The children of the k-th are the cells 2 k and 2 k + 1.
struct Splits {
    ss_u64 mask;
    ss_u32 before;
};

/// The arrays of a tree. All are in key order.
struct TreeView {
    int count;
    const ss_u64* keys;
    const ss_u32* order;  ///< each body's own index
    const SsPoint* points;
    SsSums* pieces;
    Splits* splits;
    SsCell* cells;
    SsGroup* groups;    ///< one for each cell, with a count of 0 unless the cell is a group
    ss_u32 root_child;  ///< the root's first child
    ss_u32 empty_cell;  ///< a cell of zeros, to pad lists with
};

struct WalkTask {
    const TreeView* tree;
    SsOpening opening;
    SsFrame frame;
    SsVec3* accelerations;  ///< if null, the lists are made but not summed
};

// clang-format off
SS_SIMD_DECLARE(
    SsCensus take_census(Positions positions, int begin, int end, double softening);
    void make_points(Positions positions, const float* masses, int begin, int end, const SsFrame& frame,
                     SsPoint* points, ss_u64* keys);

    /// The pieces from `begin` to `end` of one level.
    void make_pieces(const TreeView& tree, int level, int begin, int end);
    /// Sets the mask of `tree.splits[word]`.
    void mark_splits(const TreeView& tree, int word);
    /// The children of those splits.
    void make_cells(const TreeView& tree, int word);
    /// The first child of a node of more than SS_LEAF_SIZE bodies.
    ss_u32 first_child(const TreeView& tree, SsRun node);

    /// Walks the tree for the groups among the cells from `begin` to `end`.
    void walk_groups(const WalkTask& task, int begin, int end, Interactions& work);

    void sum_directly(Positions positions, const double* masses, int count, double eps2, int begin, int end,
                      SsVec3* accelerations))
// clang-format on

}  // namespace starstream::nbody
