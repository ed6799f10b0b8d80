// The GPU's walk: one work-group for each group. An item judges one cell of each batch, sums one
// slice of the distant cells, and is one target.
#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/expansion.h"
#include "nbody/gravity/launch_shapes.h"
#include "nbody/gravity/opening.h"

#if SS_GROUP_SIZE != 64 || SS_BATCH_SIZE != 64 || SS_SLICES != 64
#error "One item plays all three parts, and the prefix sum has 8 rows of 8"
#endif

// The lists are rings, with room for what is left after a turn plus one batch's entries.
#define CELL_RING 128
#define POINT_RING 1024

// A batch's four counts share a word, so that one prefix sum places every entry.
#define OPEN_SHIFT 0
#define DISTANT_SHIFT 7
#define CELL_SHIFT 14
#define POINT_SHIFT 21

typedef struct Ring {
    int taken;
    int added;
} Ring;

typedef struct Lists {
    SsCell near_cells[SS_GROUP_SIZE];
    SsPoint near_points[SS_GROUP_SIZE];
    ss_u32 stack[SS_STACK_SIZE];
    ss_u32 distant[CELL_RING];
    ss_u32 cells[CELL_RING];
    ss_u32 points[POINT_RING];
    ss_u32 tally[SS_BATCH_SIZE];
    ss_u32 row_tally[8];
} Lists;

typedef struct Series {
    float slices[SS_TERMS][SS_SLICES + 1];  // the odd length spreads the rows over memory banks
    float terms[SS_TERMS];
} Series;

typedef union Workspace {
    Lists lists;
    Series series;
} Workspace;

/// The entries to sum in this turn: one for each item, or the rest once the walk is over.
SS_FN int ready(Ring ring, int stacked) {
    const int waiting = ring.added - ring.taken;
    return waiting >= SS_GROUP_SIZE ? SS_GROUP_SIZE : stacked == 0 ? waiting : 0;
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

SS_FN void sum_near(float* from_points, float* from_cells, SS_LOCAL const Lists* lists, int point_count,
                    int cell_count, const SsPoint* target, float eps2, bool rough) {
#pragma unroll 8
    for (int i = 0; i < point_count; ++i) {
        const SsPoint source = lists->near_points[i];
        ss_add_point(from_points, &source, target->high, target->low, eps2, rough);
    }
#pragma unroll 4
    for (int i = 0; i < cell_count; ++i) {
        const SsCell source = lists->near_cells[i];
        ss_add_cell(from_cells, &source.point, &source, target->high, target->low, eps2, rough);
    }
}

/// Starts the stack and estimates the group's pull. Every item follows the same path.
SS_FN int descend(SS_LOCAL ss_u32* stack, SsViewer* viewer, const SsGroup* group,
                  SS_GLOBAL const SsCell* cells, ss_u32 pair) {
    float pull = ss_add_pull(0.0F, cells + group->cell, viewer->origin, viewer->eps2);
    int stacked = 0;
    ss_u32 own;
    do {
        own = pair + (group->first > pair / 2);
        pair = ss_link_index(cells[own].link);
        pull = ss_add_pull(pull, cells + (own ^ 1U), viewer->origin, viewer->eps2);
        if (ss_local_id() == 0) stack[stacked] = own ^ 1U;
        ++stacked;
    } while (own != group->cell);
    viewer->log_pull = ss_log(pull);
    return stacked;
}

/// The host does not know the number of groups: work-group k of this launch takes the groups
/// `start` + k, and then every `stride` further on. Without `summing` it only makes the lists.
SS_KERNEL(SS_GROUP_SIZE)
walk_groups(ss_u32 start, ss_u32 stride, int summing, SsOpening opening,
            SS_GLOBAL const SsTreeHead* SS_RESTRICT head, SS_GLOBAL const SsGroup* SS_RESTRICT groups,
            SS_GLOBAL const SsCell* SS_RESTRICT cells, SS_GLOBAL const SsPoint* SS_RESTRICT points,
            SS_GLOBAL const ss_u32* SS_RESTRICT order, SS_GLOBAL SsVec3* accelerations) {
    SS_SHARED Workspace space;
    SS_LOCAL Lists* lists = &space.lists;
    const int item = ss_local_id();
    const float eps2 = head->frame.eps2;

    for (ss_u32 number = start + ss_group_id(); number < head->group_count; number += stride) {
        const SsGroup group = groups[number];
        const bool is_target = summing && item < (int)group.count;
        const ss_u32 rank = group.first + (item < (int)group.count ? item : 0);
        SsViewer viewer = ss_viewer(&group, cells + group.cell, eps2);
        const bool rough = ss_is_rough(&opening, &viewer);
        const SsPoint target = ss_near_form(points[rank], viewer.origin, rough);
        float from_points[3] = {0.0F, 0.0F, 0.0F};
        float from_cells[3] = {0.0F, 0.0F, 0.0F};
        float term[SS_TERMS];
        for (int k = 0; k < SS_TERMS; ++k) term[k] = 0.0F;
        Ring distant_ring = {0, 0};
        Ring cell_ring = {0, 0};
        Ring point_ring = {0, (int)group.count};

        lists->points[item] = rank;
        int stacked = descend(lists->stack, &viewer, &group, cells, head->root_child);
        ss_barrier();

        // Each turn judges a batch and sums what earlier turns listed, so their reads overlap.
        do {
            const int distant_count = ready(distant_ring, stacked);
            const int cell_count = ready(cell_ring, stacked);
            const int point_count = ready(point_ring, stacked);
            const bool has_room = point_ring.added - point_ring.taken - point_count <=
                                  POINT_RING - SS_BATCH_SIZE * SS_LEAF_SIZE;
            const int batch = has_room ? ss_batch_size(stacked) : 0;
            stacked -= batch;

            const ss_u32 index = item < batch ? lists->stack[stacked + item] : group.cell;
            const SsCell judged = cells[index];
            // Idle items read too, so that no branch keeps the three reads from overlapping.
            const ss_u32 point_entry = lists->points[(point_ring.taken + item) & (POINT_RING - 1)];
            const ss_u32 cell_entry = lists->cells[(cell_ring.taken + item) & (CELL_RING - 1)];
            const SsPoint near_point =
                *ss_source(points, cells, item < point_count ? point_entry : group.first);
            SsCell near_cell = cells[item < cell_count ? cell_entry : group.cell];
            near_cell.point = ss_near_form(near_cell.point, viewer.origin, rough);
            if (item < point_count) lists->near_points[item] = ss_near_form(near_point, viewer.origin, rough);
            if (item < cell_count) lists->near_cells[item] = near_cell;
            if (summing && item < distant_count) {
                const SsCell cell = cells[lists->distant[(distant_ring.taken + item) & (CELL_RING - 1)]];
                ss_add_distant(term, &cell, viewer.origin, eps2);
            }
            ss_u32 entry;
            const ss_u32 judgement = ss_judge(&opening, &viewer, &judged, index, &entry);
            const ss_u32 verdict = item < batch ? judgement : SS_SKIP;
            const ss_u32 tally = tally_of(verdict, entry);
            lists->tally[item] = tally;
            ss_barrier();

            ss_u32 before = leading_sum(lists->tally + (item & ~7), item & 7);
            if ((item & 7) == 7) lists->row_tally[item / 8] = before + tally;
            if (is_target && rough) {
                sum_near(from_points, from_cells, lists, point_count, cell_count, &target, eps2, true);
            } else if (is_target) {
                sum_near(from_points, from_cells, lists, point_count, cell_count, &target, eps2, false);
            }
            ss_barrier();

            before += leading_sum(lists->row_tally, item / 8);
            const ss_u32 total = leading_sum(lists->row_tally, 8);
            if (verdict == SS_OPEN) {
                lists->stack[stacked + 2 * counted(before, OPEN_SHIFT)] = entry;
                lists->stack[stacked + 2 * counted(before, OPEN_SHIFT) + 1] = entry + 1;
            }
            if (verdict == SS_DISTANT) {
                lists->distant[(distant_ring.added + counted(before, DISTANT_SHIFT)) & (CELL_RING - 1)] =
                    index;
            }
            if (verdict == SS_CELL) {
                lists->cells[(cell_ring.added + counted(before, CELL_SHIFT)) & (CELL_RING - 1)] = index;
            }
            const int place = point_ring.added + counted(before, POINT_SHIFT);
            for (int i = 0; i < SS_LEAF_SIZE; ++i) {
                if (i < counted(tally, POINT_SHIFT)) {
                    lists->points[(place + i) & (POINT_RING - 1)] = ss_link_index(entry) + i;
                }
            }
            stacked += 2 * counted(total, OPEN_SHIFT);
            distant_ring.taken += distant_count;
            distant_ring.added += counted(total, DISTANT_SHIFT);
            cell_ring.taken += cell_count;
            cell_ring.added += counted(total, CELL_SHIFT);
            point_ring.taken += point_count;
            point_ring.added += counted(total, POINT_SHIFT);
            ss_barrier();
        } while ((stacked | (distant_ring.added - distant_ring.taken) | (cell_ring.added - cell_ring.taken) |
                  (point_ring.added - point_ring.taken)) != 0);

        for (int k = 0; k < SS_TERMS; ++k) space.series.slices[k][item] = term[k];
        ss_barrier();
        if (item < SS_TERMS) {
            float slice[SS_SLICES];
#pragma unroll
            for (int i = 0; i < SS_SLICES; ++i) slice[i] = space.series.slices[item][i];
            space.series.terms[item] = ss_join_slices(slice);
        }
        ss_barrier();
        if (is_target) {
            float distant[3];
            for (int k = 0; k < SS_TERMS; ++k) term[k] = space.series.terms[k];
            const SsPoint offset = ss_near_form(target, viewer.origin, !rough);
            ss_evaluate_distant(distant, term, offset.high);
            const double unit = head->frame.acceleration;
            accelerations[order[rank]] = ss_vec3(ss_total(distant[0], from_cells[0], from_points[0], unit),
                                                 ss_total(distant[1], from_cells[1], from_points[1], unit),
                                                 ss_total(distant[2], from_cells[2], from_points[2], unit));
        }
        ss_barrier();
    }
}
