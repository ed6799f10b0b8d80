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

/// One work-group makes the remaining pieces, finds the root, and clears the counters.
SS_KERNEL(SS_TILE_SIZE)
make_top_pieces(int count, SS_GLOBAL const ss_u64* keys, SS_GLOBAL const SsPoint* points,
                SS_GLOBAL SsSums* pieces, SS_GLOBAL SsTreeHead* head, SS_GLOBAL SsCensus* census) {
    const int item = ss_local_id();
    // The root splits at the one gap that is as wide as the whole. Each item tries a stretch.
    const int stretch = (count - 2) / SS_TILE_SIZE + 1;
    const SsRun part = {item * stretch, (item + 1) * stretch < count ? (item + 1) * stretch : count - 1};
    if (part.first < part.last &&
        ss_shared_bits(keys, part.first, part.last) == ss_shared_bits(keys, 0, count - 1)) {
        head->root_child = 2 * ss_split(keys, count, part);
        head->group_count = 0;
        census->largest = 0;
        census->sum = 0;
    }
    for (int level = SS_TILE_BITS / SS_PIECE_BITS + 1; count >> (SS_PIECE_BITS * level) > 0; ++level) {
        for (int index = item; index < count >> (SS_PIECE_BITS * level); index += SS_TILE_SIZE) {
            ss_make_piece(points, pieces, count, level, index);
        }
        ss_global_barrier();
    }
}

/// One item for each possible cell. The groups are listed in any order.
SS_KERNEL(SS_BLOCK_SIZE)
make_cells(int count, SS_GLOBAL const ss_u64* SS_RESTRICT keys, SS_GLOBAL const SsPoint* SS_RESTRICT points,
           SS_GLOBAL const SsSums* SS_RESTRICT pieces, SS_GLOBAL SsTreeHead* head, SS_GLOBAL SsCell* cells,
           SS_GLOBAL SsGroup* groups) {
    const int index = ss_global_id();
    const int split = index / 2;
    const int side = index % 2;
    if (split + 1 >= count) return;
    const SsRun run = ss_child(keys, count, split, side);
    if (!ss_parent_exceeds(keys, count, split, side, run, SS_LEAF_SIZE)) return;

    const int size = run.last - run.first + 1;
    SsCell cell;
    SsGroup group;
    ss_finish_cell(ss_sum_run(points, pieces, count, run), &cell, &group);
    cell.link = size <= SS_LEAF_SIZE ? ss_link(run.first, size) : ss_link(2 * ss_split(keys, count, run), 0);
    cells[index] = cell;
    if (size <= SS_GROUP_SIZE && ss_parent_exceeds(keys, count, split, side, run, SS_GROUP_SIZE)) {
        group.cell = index;
        group.first = run.first;
        group.count = size;
        groups[ss_atomic_add(&head->group_count, 1U)] = group;
    }
}
