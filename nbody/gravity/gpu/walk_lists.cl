// A work-group's stack of cells to judge and its lists of sources to sum, in local memory.
#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/formulas/expansion.h"
#include "nbody/gravity/formulas/opening.h"

#if SS_GROUP_SIZE != 64 || SS_BATCH_SIZE != 64 || SS_SLICES != 64
#error "One item plays all three parts, and the prefix sum has 8 rows of 8"
#endif

// The lists are rings, with room for what is left after a turn plus one batch's entries.
#define CELL_RING 128
#define POINT_RING 1024

// A batch's four counts share a word, its tally, so that one prefix sum places every entry.
#define OPEN_SHIFT 0
#define DISTANT_SHIFT 7
#define CELL_SHIFT 14
#define POINT_SHIFT 21

typedef struct Lists {
    SsCell near_cells[SS_GROUP_SIZE];
    SsPoint near_points[SS_GROUP_SIZE];
    ss_u32 stack[SS_STACK_SIZE];
    ss_u32 distant[CELL_RING];
    ss_u32 cells[CELL_RING];
    ss_u32 points[POINT_RING];
    ss_u32 tally[SS_BATCH_SIZE];
    ss_u32 row_tally[8];
    // Each has a byte for each of `near_points`. Any target that finds it near sets its mark to 1.
    ss_u32 marks[SS_GROUP_SIZE / 4];
    ss_u32 is_body[SS_GROUP_SIZE / 4];
} Lists;

typedef struct Ring {
    int taken;
    int added;
} Ring;

/// How full the stack and the lists are. Every item keeps the same copy.
typedef struct Queues {
    int stacked;
    Ring distant, cells, points;
} Queues;

/// The cells that one turn judges, and the sources of each kind that it sums.
typedef struct Turn {
    int batch, distant, cells, points;
} Turn;

SS_FN int waiting(Ring ring) { return ring.added - ring.taken; }

SS_FN bool is_drained(const Queues* queues) {
    return (queues->stacked | waiting(queues->distant) | waiting(queues->cells) | waiting(queues->points)) ==
           0;
}

SS_FN void push_cell(Queues* queues, SS_LOCAL Lists* lists, ss_u32 cell) {
    if (ss_local_id() == 0) lists->stack[queues->stacked] = cell;
    ++queues->stacked;
}

/// The entries to sum in this turn: one for each item, or the rest once the stack is empty.
SS_FN int ready(Ring ring, int stacked) {
    return waiting(ring) >= SS_GROUP_SIZE ? SS_GROUP_SIZE : stacked == 0 ? waiting(ring) : 0;
}

/// Takes the batch off the stack. There is none while the points might overflow their ring.
SS_FN Turn plan_turn(Queues* queues) {
    Turn turn = {0, ready(queues->distant, queues->stacked), ready(queues->cells, queues->stacked),
                 ready(queues->points, queues->stacked)};
    const bool has_room = waiting(queues->points) - turn.points <= POINT_RING - SS_BATCH_SIZE * SS_LEAF_SIZE;
    turn.batch = has_room ? ss_batch_size(queues->stacked) : 0;
    queues->stacked -= turn.batch;
    return turn;
}

SS_FN ss_u32 tally_of(ss_u32 verdict, ss_u32 entry) {
    return verdict == SS_OPEN      ? 1U << OPEN_SHIFT
           : verdict == SS_DISTANT ? 1U << DISTANT_SHIFT
           : verdict == SS_CELL    ? 1U << CELL_SHIFT
           : verdict == SS_POINTS  ? ss_link_count(entry) << POINT_SHIFT
                                   : 0U;
}

SS_FN int counted(ss_u32 tally, int shift) {
    return (int)(tally >> shift & (shift == POINT_SHIFT ? 1023U : 127U));
}

/// The sum of the first `count` of eight words.
SS_FN ss_u32 leading_sum(SS_LOCAL const ss_u32* words, int count) {
    ss_u32 sum = 0;
    for (int i = 0; i < 8; ++i) sum += i < count ? words[i] : 0U;
    return sum;
}

/// The first half of the prefix sum: stores each row's total, and returns the sum of the tallies
/// before this item's own in its row.
SS_FN ss_u32 sum_row_of_tallies(SS_LOCAL Lists* lists, ss_u32 tally) {
    const int item = ss_local_id();
    const ss_u32 before = leading_sum(lists->tally + (item & ~7), item & 7);
    if ((item & 7) == 7) lists->row_tally[item / 8] = before + tally;
    return before;
}

/// Puts this item's cell, or its children or bodies, behind those of the items before it.
SS_FN void file_verdict(const Queues* queues, SS_LOCAL Lists* lists, ss_u32 verdict, ss_u32 index,
                        ss_u32 entry, ss_u32 before_in_row) {
    const ss_u32 before = before_in_row + leading_sum(lists->row_tally, ss_local_id() / 8);
    if (verdict == SS_OPEN) {
        lists->stack[queues->stacked + 2 * counted(before, OPEN_SHIFT)] = entry;
        lists->stack[queues->stacked + 2 * counted(before, OPEN_SHIFT) + 1] = entry + 1;
    }
    if (verdict == SS_DISTANT) {
        lists->distant[(queues->distant.added + counted(before, DISTANT_SHIFT)) & (CELL_RING - 1)] = index;
    }
    if (verdict == SS_CELL) {
        lists->cells[(queues->cells.added + counted(before, CELL_SHIFT)) & (CELL_RING - 1)] = index;
    }
    const int place = queues->points.added + counted(before, POINT_SHIFT);
    const int points = verdict == SS_POINTS ? (int)ss_link_count(entry) : 0;
    for (int i = 0; i < SS_LEAF_SIZE; ++i) {
        if (i < points) lists->points[(place + i) & (POINT_RING - 1)] = ss_link_index(entry) + i;
    }
}

SS_FN SS_LOCAL unsigned char* bytes_of(SS_LOCAL ss_u32* words) { return (SS_LOCAL unsigned char*)words; }

/// The marked bodies among the first `count` points.
SS_FN int marked_before(SS_LOCAL Lists* lists, int count) {
    ss_u32 sums = 0;
#pragma unroll
    for (int i = 0; i < SS_GROUP_SIZE / 4; ++i)
        sums += 4 * i + 4 <= count ? lists->marks[i] & lists->is_body[i] : 0U;
    for (int i = count & ~3; i < count; ++i) sums += bytes_of(lists->marks)[i] & bytes_of(lists->is_body)[i];
    return (int)(sums * 0x01010101U >> 24);
}

SS_FN void end_turn(Queues* queues, SS_LOCAL const Lists* lists, Turn turn) {
    const ss_u32 total = leading_sum(lists->row_tally, 8);
    queues->stacked += 2 * counted(total, OPEN_SHIFT);
    queues->distant.taken += turn.distant;
    queues->distant.added += counted(total, DISTANT_SHIFT);
    queues->cells.taken += turn.cells;
    queues->cells.added += counted(total, CELL_SHIFT);
    queues->points.taken += turn.points;
    queues->points.added += counted(total, POINT_SHIFT);
}
