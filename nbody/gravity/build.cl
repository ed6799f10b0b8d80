// Builds the cells from the sorted keys.
#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/launch_shapes.h"
#include "nbody/gravity/moments.h"

/// A barrier after which a work-group also sees its own writes to global memory.
#define ss_global_barrier() SS_PICK(barrier(CLK_GLOBAL_MEM_FENCE), __syncthreads(), )

/// Puts the points in key order and makes the pieces within each tile.
SS_KERNEL(SS_TILE_SIZE)
make_tile_pieces(int count, SS_GLOBAL const ss_u32* order, SS_GLOBAL const SsPoint* unsorted,
                 SS_GLOBAL SsPoint* points, SS_GLOBAL SsSums* pieces) {
    const int rank = ss_global_id();
    const int item = ss_local_id();
    if (rank < count) points[rank] = unsorted[order[rank]];
    for (int level = 1; level <= SS_TILE_BITS / SS_PIECE_BITS; ++level) {
        ss_global_barrier();
        const int shift = SS_PIECE_BITS * level;
        const int index = ((rank - item) >> shift) + item;
        if (item < SS_TILE_SIZE >> shift && index < count >> shift) {
            ss_make_piece(points, pieces, count, level, index);
        }
    }
}

/// Lists cell `index`, in any order, if the tree has it.
SS_FN void list_node(int count, SS_GLOBAL const ss_u64* keys, int index, SS_GLOBAL SsTreeHead* head,
                     SS_GLOBAL SsNode* nodes) {
    const int split = index / 2;
    const int side = index % 2;
    SsNode node;
    node.run = ss_child(keys, count, split, side);
    if (!ss_parent_exceeds(keys, count, split, side, node.run, SS_LEAF_SIZE)) return;
    if (side == 0 && node.run.first == 0 &&
        ss_parent_exceeds(keys, count, split, side, node.run, count - 1)) {
        head->root_child = index;
    }
    const int size = node.run.last - node.run.first + 1;
    node.link = size <= SS_LEAF_SIZE ? ss_link(node.run.first, size)
                                     : ss_link(2 * ss_split(keys, count, node.run), 0);
    node.cell_and_group = 2 * index + (size <= SS_GROUP_SIZE &&
                                       ss_parent_exceeds(keys, count, split, side, node.run, SS_GROUP_SIZE));
    nodes[ss_atomic_add(&head->node_count, 1U)] = node;
}

/// Two jobs that need only the sorted bodies: the first work-group makes the pieces above the
/// tiles, while the others have an item for each possible cell.
SS_KERNEL(SS_TILE_SIZE)
find_nodes(int count, SS_GLOBAL const ss_u64* SS_RESTRICT keys, SS_GLOBAL const SsPoint* points,
           SS_GLOBAL SsSums* pieces, SS_GLOBAL SsTreeHead* head, SS_GLOBAL SsNode* nodes) {
    const int index = (int)ss_global_id() - SS_TILE_SIZE;
    if (index >= 0 && index < 2 * (count - 1)) list_node(count, keys, index, head, nodes);

    const int covered = ss_group_id() == 0 ? count : 0;
    for (int level = SS_TILE_BITS / SS_PIECE_BITS + 1; covered >> (SS_PIECE_BITS * level) > 0; ++level) {
        for (int piece = ss_local_id(); piece < count >> (SS_PIECE_BITS * level); piece += SS_TILE_SIZE) {
            ss_make_piece(points, pieces, count, level, piece);
        }
        ss_global_barrier();
    }
}

/// Sums the cells' moments, lists the groups in any order, and clears the census for the next step.
SS_KERNEL(SS_BLOCK_SIZE)
make_cells(int count, SS_GLOBAL const SsNode* SS_RESTRICT nodes, SS_GLOBAL const SsPoint* SS_RESTRICT points,
           SS_GLOBAL const SsSums* SS_RESTRICT pieces, SS_GLOBAL SsTreeHead* head, SS_GLOBAL SsCell* cells,
           SS_GLOBAL SsGroup* groups, SS_GLOBAL SsCensus* census) {
    if (ss_global_id() == 0) {
        census->largest = 0;
        census->sum = 0;
    }
    const ss_u32 node_count = head->node_count;
    for (ss_u32 i = ss_global_id(); i < node_count; i += ss_group_count() * SS_BLOCK_SIZE) {
        const SsNode node = nodes[i];
        SsCell cell;
        SsGroup group;
        ss_finish_cell(ss_sum_run(points, pieces, count, node.run), &cell, &group);
        cell.link = node.link;
        group.cell = node.cell_and_group / 2;
        group.first = node.run.first;
        group.count = node.run.last - node.run.first + 1;
        cells[group.cell] = cell;
        if (node.cell_and_group % 2 != 0) groups[ss_atomic_add(&head->group_count, 1U)] = group;
    }
}
