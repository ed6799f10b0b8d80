// What the tree's kernels and their host agree on. None of it changes a result.
#ifndef STARSTREAM_NBODY_GRAVITY_GPU_LAUNCH_SHAPES_H
#define STARSTREAM_NBODY_GRAVITY_GPU_LAUNCH_SHAPES_H

#include "nbody/gravity/formulas/columns.h"
#include "nbody/gravity/formulas/frame.h"
#include "nbody/gravity/formulas/radix_tree.h"

#define SS_TILE_BITS 8  // a tile of bodies is one work-group's; every GPU allows 256 items
#define SS_TILE_SIZE (1 << SS_TILE_BITS)
#define SS_MERGE_BITS 4   // a pass of the sort merges 16 runs
#define SS_MERGE_KEYS 64  // that one work-group places
#define SS_BLOCK_SIZE 128

/// What one kernel of a step leaves for the later ones. The children of the node that splits after
/// body k are the cells 2 k and 2 k + 1, so most of the array of cells is unused.
typedef struct SsTreeHead {
    SsFrame frame;
    ss_u32 root_child;
    ss_u32 node_count;
    ss_u32 group_count;
    ss_u32
        class_roots[SS_MAX_CLASSES];  ///< where there are several softening classes, the cell that holds each
} SsTreeHead;

/// A cell whose bodies are known, and its moments not yet.
typedef struct SS_ALIGNED SsNode {
    SsRun run;
    ss_u32 link;
    ss_u32 label;  ///< from the top: the cell's index, its softening class, and 1 if it is a group
} SsNode;

#endif
