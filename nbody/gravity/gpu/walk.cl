// The GPU's walk: one work-group for each group. An item judges one cell of each batch, sums one
// slice of the distant cells, and is one target.
#include "nbody/gravity/formulas/expansion.h"
#include "nbody/gravity/gpu/edges.h"
#include "nbody/gravity/gpu/walk_lists.cl"

typedef struct Tree {
    const SsSlot* slot;
    SS_GLOBAL const SsHead* head;
    SS_GLOBAL const SsCell* cells;
    SS_GLOBAL const SsPoint* points;
    int classes;
    float travel;
} Tree;

typedef struct Series {
    float slices[SS_TERMS][SS_SLICES + 1];  // the odd length spreads the rows over memory banks
    float terms[SS_TERMS];
} Series;

typedef union Workspace {
    Lists lists;
    Series series;
} Workspace;

/// What one item holds while its group walks the tree.
typedef struct Walk {
    SsGroup group;
    SsTargets targets;
    bool compact;
    ss_u32 source_class;
    ss_u32 rank;     ///< of this item's body; a spare item repeats the group's first
    SsPoint target;  ///< that body, in its ss_near_form
    float from_points[3];
    float from_cells[3];
    float series[SS_TERMS];  ///< this item's slice
    Queues queues;
    SS_GLOBAL ss_u32* neighbours;
    int places;  ///< in that list
    int listed;
    float bound;  ///< see ss_neighbour_bound
} Walk;

SS_FN bool is_target(const Walk* walk) { return ss_local_id() < walk->group.count; }

/// Clears the sums, and lists the group's own bodies as its first points.
SS_FN void start_group(Walk* walk, SS_LOCAL Lists* lists, Tree tree, SsGroup group,
                       const SsOpening* opening) {
    walk->group = group;
    walk->targets = ss_targets(&group, tree.cells, tree.travel);
    walk->compact = ss_is_compact(opening, &walk->targets, least_eps2_of(tree.slot));
    walk->rank = group.first + (is_target(walk) ? ss_local_id() : 0);
    walk->target = ss_near_form(tree.points[walk->rank], walk->targets.origin, walk->compact);
    for (int a = 0; a < 3; ++a) walk->from_points[a] = walk->from_cells[a] = 0.0F;
    for (int k = 0; k < SS_TERMS; ++k) walk->series[k] = 0.0F;
    const Queues queues = {0, {0, 0}, {0, 0}, {0, (int)group.count}};
    walk->queues = queues;
    walk->listed = 0;
    lists->points[ss_local_id()] = walk->rank;
}

/// Turns to the sources of the class that is `turn` places after the group's own.
SS_FN ss_u32 face_class(Walk* walk, Tree tree, int turn) {
    const ss_u32 own = walk->group.softening_class;
    const ss_u32 source = ss_source_class(own, turn, tree.classes);
    walk->targets.eps2 = eps2_of(softenings_of(tree.slot), own * tree.classes + source);
    walk->source_class = source;
    return source;
}

/// Stacks the cells that start the walk of the group's own class, and returns their pull.
SS_FN float stack_own_class(Walk* walk, SS_LOCAL Lists* lists, Tree tree) {
    const ss_u32 root = tree.head->class_roots[face_class(walk, tree, 0)];
    bool below_root = tree.classes == 1;
    float pull = 0.0F;
    ss_u32 pair = tree.head->root_child;
    ss_u32 ancestor;
    do {
        ancestor = pair + (walk->group.first > pair / 2);
        pair = ss_link_index(tree.cells[ancestor].link);
        if (below_root) {
            pull = ss_add_pull(pull, tree.cells + (ancestor ^ 1U), &walk->targets);
            push_cell(&walk->queues, lists, ancestor ^ 1U);
        }
        below_root |= ancestor == root;
    } while (ancestor != walk->group.cell);
    return pull;
}

SS_FN void stack_other_class(Walk* walk, SS_LOCAL Lists* lists, Tree tree, int turn) {
    ss_u32 cell = tree.head->class_roots[face_class(walk, tree, turn)];
    while (ss_surrounds(tree.cells + cell, &walk->targets)) {
        cell = ss_nearer_child(tree.cells, cell, &walk->targets);
        push_cell(&walk->queues, lists, cell ^ 1U);
    }
    push_cell(&walk->queues, lists, cell);
}

/// Copies this turn's near sources to local memory, and adds its distant ones to the series. Idle
/// items read too, so that no branch keeps the reads from overlapping. Returns the entry of this item's
/// point.
SS_FN ss_u32 fetch_sources(Walk* walk, SS_LOCAL Lists* lists, Tree tree, Turn turn) {
    const int item = ss_local_id();
    const Queues* queues = &walk->queues;
    const float* origin = walk->targets.origin;
    const ss_u32 point_entry = lists->points[(queues->points.taken + item) & (POINT_RING - 1)];
    const ss_u32 cell_entry = lists->cells[(queues->cells.taken + item) & (CELL_RING - 1)];
    const SsPoint point =
        *ss_source(tree.points, tree.cells, item < turn.points ? point_entry : walk->group.first);
    SsCell cell = tree.cells[item < turn.cells ? cell_entry : walk->group.cell];
    cell.point = ss_near_form(cell.point, origin, walk->compact);
    if (item < turn.points) lists->near_points[item] = ss_near_form(point, origin, walk->compact);
    if (item < turn.cells) lists->near_cells[item] = cell;
    if (item < turn.distant) {
        const SsCell distant = tree.cells[lists->distant[(queues->distant.taken + item) & (CELL_RING - 1)]];
        ss_add_distant(walk->series, &distant, origin, walk->targets.extent2, walk->targets.eps2);
    }
    bytes_of(lists->marks)[item] = 0;
    bytes_of(lists->is_body)[item] = item < turn.points && point_entry < SS_CELL_FLAG;
    return point_entry;
}

/// `compact` and `has_own` are constants at each call, so that each loop is compiled without a branch.
/// The group's own bodies are the first points of its first turn that has any.
SS_FN void sum_points(Walk* walk, SS_LOCAL Lists* lists, int count, bool compact, bool has_own) {
    const SsPoint* target = &walk->target;
    const float eps2 = walk->targets.eps2;
#pragma unroll 8
    for (int i = 0; i < count; ++i) {
        const SsPoint source = lists->near_points[i];
        const float pull = ss_add_point(walk->from_points, &source, target->high, target->low, eps2, compact);
        if (pull > walk->bound && !(has_own && i == ss_local_id())) bytes_of(lists->marks)[i] = 1;
    }
}

SS_FN void sum_near(Walk* walk, SS_LOCAL Lists* lists, Turn turn, bool compact) {
    if (walk->queues.points.taken == 0) {
        sum_points(walk, lists, turn.points, compact, true);
    } else {
        sum_points(walk, lists, turn.points, compact, false);
    }
    const SsPoint* target = &walk->target;
    const float eps2 = walk->targets.eps2;
#pragma unroll 4
    for (int i = 0; i < turn.cells; ++i) {
        const SsCell source = lists->near_cells[i];
        ss_add_cell(walk->from_cells, &source.point, &source, target->high, target->low, eps2, compact);
    }
}

/// Adds the turn's marked bodies to the group's list.
SS_FN void list_neighbours(Walk* walk, SS_LOCAL Lists* lists, ss_u32 point_entry) {
    const int item = ss_local_id();
    if (bytes_of(lists->marks)[item] & bytes_of(lists->is_body)[item]) {
        const int place = walk->listed + marked_before(lists, item);
        if (place < walk->places) walk->neighbours[place] = ss_labelled(point_entry, walk->source_class);
    }
    walk->listed += marked_before(lists, SS_GROUP_SIZE);
}

/// Judges a batch of cells and sums what earlier turns listed, so that their reads overlap.
SS_FN void take_turn(Walk* walk, SS_LOCAL Lists* lists, Tree tree, const SsOpening* opening) {
    const int item = ss_local_id();
    const Turn turn = plan_turn(&walk->queues);
    const ss_u32 index = item < turn.batch ? lists->stack[walk->queues.stacked + item] : walk->group.cell;
    const SsCell judged = tree.cells[index];
    const ss_u32 point_entry = fetch_sources(walk, lists, tree, turn);
    ss_u32 entry;
    const ss_u32 judgement = ss_judge(opening, &walk->targets, &judged, index, &entry);
    const ss_u32 verdict = item < turn.batch ? judgement : SS_SKIP;
    const ss_u32 tally = tally_of(verdict, entry);
    lists->tally[item] = tally;
    ss_barrier();

    const ss_u32 before_in_row = sum_row_of_tallies(lists, tally);
    if (is_target(walk) && walk->compact) {
        sum_near(walk, lists, turn, true);
    } else if (is_target(walk)) {
        sum_near(walk, lists, turn, false);
    }
    ss_barrier();

    file_verdict(&walk->queues, lists, verdict, index, entry, before_in_row);
    if (turn.points > 0) list_neighbours(walk, lists, point_entry);
    end_turn(&walk->queues, lists, turn);
}

/// Joins the items' slices of the series, and writes each target's acceleration.
SS_FN void finish_group(Walk* walk, SS_LOCAL Series* series, Tree tree) {
    const int item = ss_local_id();
    for (int k = 0; k < SS_TERMS; ++k) series->slices[k][item] = walk->series[k];
    ss_barrier();
    if (item < SS_TERMS) {
        float slice[SS_SLICES];
#pragma unroll
        for (int i = 0; i < SS_SLICES; ++i) slice[i] = series->slices[item][i];
        series->terms[item] = ss_join_slices(slice);
    }
    ss_barrier();
    if (is_target(walk)) {
        float terms[SS_TERMS];
        float pull[3];
        for (int k = 0; k < SS_TERMS; ++k) terms[k] = series->terms[k];
        const SsPoint offset = ss_near_form(walk->target, walk->targets.origin, !walk->compact);
        ss_evaluate_distant(pull, terms, offset.high, walk->targets.extent2);
        for (int a = 0; a < 3; ++a) pull[a] = ss_total(pull[a], walk->from_cells[a], walk->from_points[a]);
        give_gravity(tree.slot, walk->rank, pull);
    }
    ss_global_barrier();  // the group's record, which all have read, is written next
}

/// The host does not know the number of groups, so a task's work-groups take them in turn.
SS_DENSE_KERNEL(SS_GROUP_SIZE, 12) walk_groups(SS_POOL_PARAMETERS) {
    SS_SHARED Workspace space;
    const SsSlot slot = SS_OWN_SLOT;
    SS_GLOBAL const SsHead* head = slot.head;
    const SsOpening opening = head->opening;
    const int classes = head->classes;
    const Tree tree = {&slot, head, slot.cells, slot.points, classes, travel_of(&slot)};
    for (ss_u32 number = slot.group; number < head->group_count; number += launch.groups_per_task) {
        Walk walk;
        start_group(&walk, &space.lists, tree, slot.groups[number], &opening);
        float pull = stack_own_class(&walk, &space.lists, tree);
        for (int turn = 1; turn < classes; ++turn) {
            const ss_u32 root = head->class_roots[face_class(&walk, tree, turn)];
            pull = ss_add_class_pull(pull, tree.cells, root, &walk.targets);
        }
        walk.targets.log_pull = ss_log_pull(pull, &walk.targets);
        walk.bound = ss_neighbour_bound(&opening, &walk.targets);
        walk.neighbours = ss_neighbours_of(&slot, number);
        walk.places = ss_places_in(&slot);
        face_class(&walk, tree, 0);
        ss_barrier();

        int next_class = 1;
        do {
            take_turn(&walk, &space.lists, tree, &opening);
            if (is_drained(&walk.queues) && next_class < classes) {
                stack_other_class(&walk, &space.lists, tree, next_class++);
            }
            ss_barrier();
        } while (!is_drained(&walk.queues));
        finish_group(&walk, &space.series, tree);
        if (ss_local_id() == 0) {
            slot.groups[number].compact = walk.compact;
            slot.groups[number].neighbours = ss_clamp_int(walk.listed, 0, walk.places);
        }
    }
}
