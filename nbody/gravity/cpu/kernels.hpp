// The CPU's inner loops, compiled for each SIMD level. Each call is one task of a parallel loop.
#pragma once

#include "common/simd.hpp"
#include "nbody/gravity/formulas/frame.h"
#include "nbody/gravity/formulas/moments.h"
#include "nbody/gravity/formulas/neighbours.h"
#include "nbody/gravity/interactions.hpp"

namespace starstream::nbody {

/// The arrays of SofteningClasses.
struct SofteningView {
    int classes;
    int class_bits;
    const double* eps2;
    const unsigned char* class_of_body;
};

/// Which of 64 gaps between sorted bodies split a node that has children, and the number of such
/// gaps before them. The children of the k-th are the cells 2 k and 2 k + 1.
struct Splits {
    ss_u64 mask;
    ss_u32 before;
};

/// The arrays of a tree. All are in key order.
struct TreeView {
    SsKeys keys;
    const ss_u32* order;  ///< each body's own index
    const SsPoint* points;
    SsSums* spans;
    Splits* splits;
    SsCell* cells;
    SsGroup* boxes;       ///< one for each cell, with a count of 0 unless the cell is a group
    ss_u32* class_roots;  ///< where there are several softening classes, the cell that holds each
    ss_u32 root_child;    ///< the root's first child
    ss_u32 empty_cell;    ///< a cell of zeros, to pad lists with
};

struct WalkTask {
    const TreeView* tree;
    SsOpening opening;
    SsFrame frame;
    SofteningView softening;
    float travel;           ///< in the tree's units; with 0, no neighbours are listed
    SsVec3* accelerations;  ///< in key order
    int neighbour_places;
};

struct NeighbourTask {
    const SsPoint* points;
    SofteningView softening;
    double per_kpc;
    float* near[3];  ///< the neighbours' pull, in key order and in the tree's units
};

// clang-format off
SS_SIMD_DECLARE(
    void convert_bodies(const SsPhase* bodies, const float* masses, int count, double per_kpc, SsPoint* points);
    /// The same, with their keys.
    void make_points(const SsPhase* bodies, const float* masses, SofteningView softening, int begin, int end,
                     const SsFrame& frame, SsPoint* points, ss_u64* keys);

    /// The spans from `begin` to `end` of one level.
    void make_spans(const TreeView& tree, int level, int begin, int end);
    /// Sets the mask of `tree.splits[word]`.
    void mark_splits(const TreeView& tree, int word);
    /// The children of those splits.
    void make_cells(const TreeView& tree, int word);
    /// The first child of a node that is no leaf.
    ss_u32 first_child(const TreeView& tree, SsRun node);

    /// Writes the groups' lists of neighbours one after another.
    void walk_groups(const WalkTask& task, SsGroup* groups, int count, ss_u32* lists, Interactions& work);
    void sum_neighbours(const NeighbourTask& task, const SsGroup* groups, int count, const ss_u32* lists);

    void sum_directly(const SsPhase* bodies, const double* masses, int count, SofteningView softening,
                      int begin, int end, SsVec3* accelerations))
// clang-format on

}  // namespace starstream::nbody
