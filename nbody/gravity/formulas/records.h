// What the tree is made of, laid out alike on every back end. Lengths and masses are in the units
// of nbody/gravity/formulas/frame.h. docs/gravity.md describes the method as a whole.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_RECORDS_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_RECORDS_H

#include "common/portable.h"

// Each of these is part of the result.
#define SS_LEAF_SIZE 8    // the most bodies in a cell that has no children
#define SS_GROUP_SIZE 64  // the most bodies that share one walk

#define SS_MAX_CLASSES 64  // of softening

// Lets a GPU move a record 16 bytes at a time.
#define SS_ALIGNED __attribute__((aligned(16)))

// SsReal is a float on a GPU, and a float or a pack of them (nbody/gravity/cpu/pack.hpp) on a CPU.
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
typedef float SsReal;
#define SS_LANE_FN SS_FN
#else
#define SS_LANE_FN             \
    template <typename SsReal> \
    SS_FN
#endif

/// A body, or a cell's centre of mass. Its position is high + low, so that the offset between two
/// neighbours keeps single precision however far from the origin they are.
typedef struct SS_ALIGNED SsPoint {
    float high[3];
    float mass;
    float low[3];
    float spread;  ///< (3/2) sum m |y|^2 over a cell's bodies at offsets y; 0 for a body
} SsPoint;

/// A node of the tree: a run of bodies in key order. Siblings are adjacent.
typedef struct SS_ALIGNED SsCell {
    SsPoint point;
    float extent2;    ///< no body is farther than its square root from `point.high`
    ss_u32 link;      ///< a leaf's bodies, or the first child with a count of 0; see ss_link
    float moment[6];  ///< 3 sum m y y, as xx, yy, zz, xy, xz, yz
} SsCell;

/// The bodies of a cell as targets: a largest cell of at most SS_GROUP_SIZE bodies and one class.
typedef struct SsGroup {
    ss_u32 cell;
    ss_u32 first;
    ss_u32 count;
    ss_u32 softening_class;
    float centre[3];  ///< of the bounding box, from the cell's `point.high`
    float half_size[3];
    ss_u32 compact;     ///< see ss_is_compact; the walk sets it
    ss_u32 neighbours;  ///< the length of its list, which the walk also sets
} SsGroup;

SS_FN int ss_clamp_int(int x, int least, int most) { return x < least ? least : x > most ? most : x; }

SS_FN ss_u32 ss_link(ss_u32 index, ss_u32 count) { return index << 4 | count; }
SS_FN ss_u32 ss_link_index(ss_u32 link) { return link >> 4; }
SS_FN ss_u32 ss_link_count(ss_u32 link) { return link & 15U; }

/// In a list of point sources, marks the index of a cell rather than of a body.
#define SS_CELL_FLAG (1U << 27)

SS_FN SS_GLOBAL const SsPoint* ss_source(SS_GLOBAL const SsPoint* points, SS_GLOBAL const SsCell* cells,
                                         ss_u32 entry) {
    // A cell is as long as two points. In this form a CPU needs no branch, which it would mispredict.
    const ss_u32 is_cell = entry / SS_CELL_FLAG;
    SS_GLOBAL const SsPoint* base = is_cell ? &cells->point : points;
    return base + (entry % SS_CELL_FLAG << is_cell);
}

/// Member by member, which a CPU's compiler can vectorise.
SS_FN void ss_store_point(SS_GLOBAL SsPoint* to, SsPoint point) {
    for (int a = 0; a < 3; ++a) {
        to->high[a] = point.high[a];
        to->low[a] = point.low[a];
    }
    to->mass = point.mass;
    to->spread = point.spread;
}

/// A point's coordinate from a nearby origin.
SS_LANE_FN SsReal ss_from(SsReal origin, SsReal high, SsReal low) { return (high - origin) + low; }

/// One component of a body's acceleration, from its three lists.
SS_FN float ss_total(float distant, float cells, float points) { return (distant + cells) + points; }

SS_FN float ss_norm2(float x, float y, float z, float plus) {
    return ss_fmaf(z, z, ss_fmaf(y, y, ss_fmaf(x, x, plus)));
}

#endif
