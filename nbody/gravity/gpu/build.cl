// Builds the cells from the sorted keys.
#include "nbody/gravity/gpu/pool.h"

/// Puts the points in key order and makes the spans within each tile.
SS_KERNEL(SS_TILE_SIZE) make_tile_spans(SS_POOL_PARAMETERS) {
    const SsSlot slot = SS_OWN_SLOT;
    const int count = slot.count;
    const int item = ss_local_id();
    const int rank = slot.group * SS_TILE_SIZE + item;
    if (rank < count) slot.points[rank] = slot.unsorted[slot.order[rank]];
    for (int level = 1; level <= SS_TILE_BITS / SS_SPAN_BITS; ++level) {
        ss_global_barrier();
        const int shift = SS_SPAN_BITS * level;
        const int index = ((rank - item) >> shift) + item;
        if (item < SS_TILE_SIZE >> shift && index < count >> shift) {
            ss_make_span(slot.points, slot.spans, count, level, index);
        }
    }
}

/// Lists cell `index`, in any order, if the tree has it.
SS_FN void list_node(SsKeys keys, int index, SS_GLOBAL SsHead* head, SS_GLOBAL SsNode* nodes) {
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
SS_KERNEL(SS_TILE_SIZE) find_nodes(SS_POOL_PARAMETERS) {
    const SsSlot slot = SS_OWN_SLOT;
    const int count = slot.count;
    const int index = (slot.group - 1) * SS_TILE_SIZE + (int)ss_local_id();
    const SsKeys sorted = {slot.keys, count, slot.head->class_bits};
    if (index >= 0 && index < 2 * (count - 1)) list_node(sorted, index, slot.head, slot.nodes);

    const int covered = slot.group == 0 ? count : 0;
    for (int level = SS_TILE_BITS / SS_SPAN_BITS + 1; covered >> (SS_SPAN_BITS * level) > 0; ++level) {
        for (int span = ss_local_id(); span < count >> (SS_SPAN_BITS * level); span += SS_TILE_SIZE) {
            ss_make_span(slot.points, slot.spans, count, level, span);
        }
        ss_global_barrier();
    }
}

/// Sums the cells' moments, lists the groups in any order, and clears the sum of magnitudes for the next
/// tree.
SS_KERNEL(SS_BLOCK_SIZE) make_cells(SS_POOL_PARAMETERS) {
    const SsSlot slot = SS_OWN_SLOT;
    SS_GLOBAL SsHead* head = slot.head;
    const ss_u32 first = slot.group * SS_BLOCK_SIZE + ss_local_id();
    if (first == 0) head->magnitude_sum = 0;
    const ss_u32 node_count = head->node_count;
    for (ss_u32 i = first; i < node_count; i += launch.groups_per_task * SS_BLOCK_SIZE) {
        const SsNode node = slot.nodes[i];
        SsCell cell;
        SsGroup group;
        ss_finish_cell(ss_sum_run(slot.points, slot.spans, slot.count, node.run), &cell, &group);
        cell.link = node.link;
        group.cell = node.label / 2 / SS_MAX_CLASSES;
        group.softening_class = node.label / 2 % SS_MAX_CLASSES;
        group.first = node.run.first;
        group.count = node.run.last - node.run.first + 1;
        group.compact = group.neighbours = 0;
        slot.cells[group.cell] = cell;
        if (node.label % 2 != 0) slot.groups[ss_atomic_add(&head->group_count, 1U)] = group;
    }
}
