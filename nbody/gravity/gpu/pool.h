// What the kernels and their host agree on. None of it changes a result.
//
// A pool holds several runs, each in a slot of the same capacity. A launch works on a list of tasks, one
// for each of some slots, and gives each task the same number of work-groups.
#ifndef STARSTREAM_NBODY_GRAVITY_GPU_POOL_H
#define STARSTREAM_NBODY_GRAVITY_GPU_POOL_H

#include "nbody/gravity/formulas/moments.h"
#include "nbody/gravity/formulas/neighbours.h"
#include "nbody/gravity/formulas/survey.h"

#define SS_TILE_BITS 8  // a tile of bodies is one work-group's; every GPU allows 256 items
#define SS_TILE_SIZE (1 << SS_TILE_BITS)
#define SS_MERGE_BITS 4   // a pass of the sort merges 16 runs
#define SS_MERGE_KEYS 64  // that one work-group places
#define SS_BLOCK_SIZE 128

/// A slot's constants, and what one kernel leaves for the later ones. The children of the node that splits
/// after body k are the cells 2 k and 2 k + 1, so most of the array of cells is unused.
typedef struct SsHead {
    int count;
    int direct;  ///< the direct sum, which leaves the bodies in their own order
    int classes;
    int class_bits;
    ss_u32 eps2;   ///< where the table of softenings is among the constants, which count in doubles
    ss_u32 field;  ///< and where the external field is
    SsOpening opening;

    ss_u32 magnitude_sum;  ///< of the bodies' ss_magnitude, which building a tree clears
    ss_u32 root_child;
    ss_u32 node_count;
    ss_u32 group_count;
    /// Where there are several softening classes, the cell that holds each.
    ss_u32 class_roots[SS_MAX_CLASSES];
    SsSurvey survey;

#if !defined(SS_NO_DOUBLES)  // such a device has one slot, so the size of a head does not matter to it
    double least_eps2;
    double least_softening;
    double mass_unit;
    SsWindowLimits window_limits;
    SsFrame frame;
#endif
} SsHead;

/// A cell whose bodies are known, and its moments not yet.
typedef struct SS_ALIGNED SsNode {
    SsRun run;
    ss_u32 link;
    ss_u32 label;  ///< from the top: the cell's index, its softening class, and 1 if it is a group
} SsNode;

typedef struct SS_ALIGNED SsNear {
    float pull[3];
    float mass;  ///< which saves the next move from reading the point
} SsNear;

/// A task's detail on a device without doubles, in the tree's units. The squared softenings follow it.
typedef struct SsHostFrame {
    ss_u32 first_octave;
    float least_eps2;
    float travel;
} SsHostFrame;

#if defined(SS_NO_DOUBLES)
typedef ss_u64 SsWord;
#else
typedef double SsWord;
#endif

/// The plan is an array of words, in which the host puts the tasks and their details.
typedef struct SsTask {
    ss_u32 slot;
    ss_u32 detail;  ///< a place in the plan
} SsTask;

typedef struct SsLaunch {
    ss_u32 capacity;  ///< bodies in a slot, a multiple of SS_TILE_SIZE
    ss_u32 tasks;     ///< the first one's place in the plan
    ss_u32 groups_per_task;
    ss_u32 first_group;  ///< a long launch is cut into parts
    int from;            ///< the last two mean what each kernel says
    int to;
} SsLaunch;

// A slot's arrays lie in four buffers, since OpenCL may limit one to a quarter of the device's memory.
// Offsets and sizes count bytes for each body. What is needed only while the tree is built shares its
// place with what is needed only afterwards.
#define SS_BODY_BYTES 112
#define SS_AT_STARTS 0        // SsPhase, in the bodies' own order, at the window's start
#define SS_AT_MASSES 48       // float for the tree, or double for the direct sum
#define SS_AT_VIEW_PLACES 56  // ss_labelled
#define SS_AT_ORDER 60
#define SS_AT_COLUMNS 64  // positions and velocities in key order; or the nodes

#define SS_FORCE_BYTES 72
#define SS_AT_POINTS 0
#define SS_AT_GRAVITY 32  // and the next; or the spans
#define SS_AT_NEAR 56

#define SS_CELL_BYTES 128  // or the keys and the order between two passes of the sort

#define SS_GROUP_BYTES 80  // the groups, and then their lists of neighbours; or the sorted keys
#define SS_AT_UNSORTED 16

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)

#include "cl_util/kernel_prelude.h"

#define SS_POOL_PARAMETERS                                                                \
    SsLaunch launch, SS_GLOBAL const SsWord *plan, SS_GLOBAL const SsWord *constants,     \
        SS_GLOBAL SsHead *heads, SS_GLOBAL char *body_bytes, SS_GLOBAL char *force_bytes, \
        SS_GLOBAL char *cell_bytes, SS_GLOBAL char *group_bytes

/// Opens every kernel.
#define SS_OWN_SLOT \
    ss_own_slot(launch, plan, constants, heads, body_bytes, force_bytes, cell_bytes, group_bytes)

/// A work-group's task, and the arrays of its slot.
typedef struct SsSlot {
    int count;
    int capacity;
    int group;  ///< this work-group's number within the task
    SS_GLOBAL const SsWord* detail;
    SS_GLOBAL SsHead* head;
    SS_GLOBAL const ss_u32* view_places;
    SS_GLOBAL ss_u32* order;
    SS_GLOBAL SsNode* nodes;
    SS_GLOBAL SsPoint* points;
    SS_GLOBAL SsPoint* unsorted;
    SS_GLOBAL SsNear* near;
    SS_GLOBAL SsSums* spans;
    SS_GLOBAL SsCell* cells;
    SS_GLOBAL SsGroup* groups;
    SS_GLOBAL ss_u64* keys;
#if !defined(SS_NO_DOUBLES)
    SS_GLOBAL const double* eps2;
    SS_GLOBAL SsPhase* starts;
    SS_GLOBAL const float* masses;
    SS_GLOBAL const double* direct_masses;
    SS_GLOBAL double* columns;
    SS_GLOBAL SsVec3* gravity;
#endif
} SsSlot;

SS_FN SsSlot ss_own_slot(SS_POOL_PARAMETERS) {
    const ss_u32 number = launch.first_group + ss_group_id();
    const SsTask task = ((SS_GLOBAL const SsTask*)plan)[launch.tasks + number / launch.groups_per_task];
    const ss_u64 capacity = launch.capacity;
    SS_GLOBAL char* body = body_bytes + task.slot * capacity * SS_BODY_BYTES;
    SS_GLOBAL char* force = force_bytes + task.slot * capacity * SS_FORCE_BYTES;
    SS_GLOBAL char* groups = group_bytes + task.slot * capacity * SS_GROUP_BYTES;
    SsSlot slot;
    slot.head = heads + task.slot;
    slot.count = slot.head->count;
    slot.capacity = (int)launch.capacity;
    slot.group = (int)(number % launch.groups_per_task);
    slot.detail = plan + task.detail;
    slot.view_places = (SS_GLOBAL const ss_u32*)(body + capacity * SS_AT_VIEW_PLACES);
    slot.order = (SS_GLOBAL ss_u32*)(body + capacity * SS_AT_ORDER);
    slot.nodes = (SS_GLOBAL SsNode*)(body + capacity * SS_AT_COLUMNS);
    slot.points = (SS_GLOBAL SsPoint*)(force + capacity * SS_AT_POINTS);
    slot.unsorted = (SS_GLOBAL SsPoint*)(groups + capacity * SS_AT_UNSORTED);
    slot.near = (SS_GLOBAL SsNear*)(force + capacity * SS_AT_NEAR);
    slot.spans = (SS_GLOBAL SsSums*)(force + capacity * SS_AT_GRAVITY);
    slot.cells = (SS_GLOBAL SsCell*)(cell_bytes + task.slot * capacity * SS_CELL_BYTES);
    slot.groups = (SS_GLOBAL SsGroup*)groups;
    slot.keys = (SS_GLOBAL ss_u64*)slot.groups;
#if !defined(SS_NO_DOUBLES)
    slot.eps2 = constants + slot.head->eps2;
    slot.starts = (SS_GLOBAL SsPhase*)(body + capacity * SS_AT_STARTS);
    slot.masses = (SS_GLOBAL const float*)(body + capacity * SS_AT_MASSES);
    slot.direct_masses = (SS_GLOBAL const double*)(body + capacity * SS_AT_MASSES);
    slot.columns = (SS_GLOBAL double*)(body + capacity * SS_AT_COLUMNS);
    slot.gravity = (SS_GLOBAL SsVec3*)(force + capacity * SS_AT_GRAVITY);
#endif
    return slot;
}

SS_FN int ss_places_in(const SsSlot* slot) {
    return ss_neighbour_places(slot->count, slot->head->group_count);
}

/// In bytes, since Mesa 22 drops what is added to a pointer just after its cast.
SS_FN SS_GLOBAL ss_u32* ss_neighbours_of(const SsSlot* slot, int group) {
    const ss_u32 bytes =
        sizeof(SsGroup) * slot->head->group_count + sizeof(ss_u32) * (group * ss_places_in(slot));
    return (SS_GLOBAL ss_u32*)((SS_GLOBAL char*)slot->groups + bytes);
}

SS_FN ss_u32 ss_class_of_body(const SsSlot* slot, int body) { return ss_label(slot->view_places[body]); }

#endif

#endif
