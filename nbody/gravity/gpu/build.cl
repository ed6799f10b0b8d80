// Builds the cells from the sorted keys.
#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/formulas/moments.h"
#include "nbody/gravity/gpu/launch_shapes.h"

/// A barrier after which a work-group also sees its own writes to global memory.
#define ss_global_barrier() SS_PICK(barrier(CLK_GLOBAL_MEM_FENCE), __syncthreads(), )

/// Puts the points in key order and makes the spans within each tile.
SS_KERNEL(SS_TILE_SIZE)
make_tile_spans(int count, SS_GLOBAL const ss_u32* order, SS_GLOBAL const SsPoint* unsorted,
                SS_GLOBAL SsPoint* points, SS_GLOBAL SsSums* spans) {
    const int rank = ss_global_id();
    const int item = ss_local_id();
    if (rank < count) points[rank] = unsorted[order[rank]];
    for (int level = 1; level <= SS_TILE_BITS / SS_SPAN_BITS; ++level) {
        ss_global_barrier();
        const int shift = SS_SPAN_BITS * level;
        const int index = ((rank - item) >> shift) + item;
        if (item < SS_TILE_SIZE >> shift && index < count >> shift) {
            ss_make_span(points, spans, count, level, index);
        }
    }
}

/// Lists cell `index`, in any order, if the tree has it.
SS_FN void list_node(SsKeys keys, int index, SS_GLOBAL SsTreeHead* head, SS_GLOBAL SsNode* nodes) {
    const int split = index / 2;
    const int side = index % 2;
    const SsRun run = ss_child(keys, split, side);
    if (!ss_parent_exceeds(keys, split, side, run, SS_LEAF_SIZE) && !ss_mixes_classes(keys, split, split + 1))
        return;
    if (side == 0 && run.first == 0 && ss_parent_exceeds(keys, split, side, run, keys.count - 1)) {
        head->root_child = index;
    }
    const ss_u32 softening_class = ss_class_of(keys, split + side);
    if (ss_is_class_root(keys, split, run)) head->class_roots[softening_class] = index;

    const int size = run.last - run.first + 1;
    const bool is_group =
        size <= SS_GROUP_SIZE &&
        ss_is_group(keys, split, run, ss_parent_exceeds(keys, split, side, run, SS_GROUP_SIZE));
    const SsNode node = {
        run, ss_is_leaf(keys, run) ? ss_link(run.first, size) : ss_link(2 * ss_split(keys, run), 0),
        2 * ((ss_u32)index * SS_MAX_CLASSES + softening_class) + is_group};
    nodes[ss_atomic_add(&head->node_count, 1U)] = node;
}

/// Two jobs that need only the sorted bodies: the first work-group makes the spans above the
/// tiles, while the others have an item for each possible cell.
SS_KERNEL(SS_TILE_SIZE)
find_nodes(int count, int class_bits, SS_GLOBAL const ss_u64* SS_RESTRICT keys,
           SS_GLOBAL const SsPoint* points, SS_GLOBAL SsSums* spans, SS_GLOBAL SsTreeHead* head,
           SS_GLOBAL SsNode* nodes) {
    const int index = (int)ss_global_id() - SS_TILE_SIZE;
    const SsKeys sorted = {keys, count, class_bits};
    if (index >= 0 && index < 2 * (count - 1)) list_node(sorted, index, head, nodes);

    const int covered = ss_group_id() == 0 ? count : 0;
    for (int level = SS_TILE_BITS / SS_SPAN_BITS + 1; covered >> (SS_SPAN_BITS * level) > 0; ++level) {
        for (int span = ss_local_id(); span < count >> (SS_SPAN_BITS * level); span += SS_TILE_SIZE) {
            ss_make_span(points, spans, count, level, span);
        }
        ss_global_barrier();
    }
}

/// Sums the cells' moments, lists the groups in any order, and clears the sum of magnitudes for the next
/// step.
SS_KERNEL(SS_BLOCK_SIZE)
make_cells(int count, SS_GLOBAL const SsNode* SS_RESTRICT nodes, SS_GLOBAL const SsPoint* SS_RESTRICT points,
           SS_GLOBAL const SsSums* SS_RESTRICT spans, SS_GLOBAL SsTreeHead* head, SS_GLOBAL SsCell* cells,
           SS_GLOBAL SsGroup* groups, SS_GLOBAL ss_u32* magnitude_sum) {
    if (ss_global_id() == 0) *magnitude_sum = 0;
    const ss_u32 node_count = head->node_count;
    for (ss_u32 i = ss_global_id(); i < node_count; i += ss_group_count() * SS_BLOCK_SIZE) {
        const SsNode node = nodes[i];
        SsCell cell;
        SsGroup group;
        ss_finish_cell(ss_sum_run(points, spans, count, node.run), &cell, &group);
        cell.link = node.link;
        group.cell = node.label / 2 / SS_MAX_CLASSES;
        group.softening_class = node.label / 2 % SS_MAX_CLASSES;
        group.first = node.run.first;
        group.count = node.run.last - node.run.first + 1;
        cells[group.cell] = cell;
        if (node.label % 2 != 0) groups[ss_atomic_add(&head->group_count, 1U)] = group;
    }
}
