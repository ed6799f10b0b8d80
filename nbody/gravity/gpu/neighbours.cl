// The neighbours' pull, which is summed at every step of a window, and the vote on a window's length.
#include "nbody/gravity/gpu/edges.h"

/// `compact` is a constant at each call, so that each loop is compiled without a branch.
SS_FN void add_neighbours(float* sum, const SsPoint* target, SS_LOCAL const SsPoint* staged, int count,
                          float eps2, bool compact) {
#pragma unroll 8
    for (int i = 0; i < count; ++i) {
        const SsPoint source = staged[i];
        ss_add_point(sum, &source, target->high, target->low, eps2, compact);
    }
}

/// One work-group for each group, and one item for each target. A list holds its classes one after
/// another, so a stretch of it is summed up to the next change of class.
SS_KERNEL(SS_GROUP_SIZE) sum_neighbours(SS_POOL_PARAMETERS) {
    SS_SHARED SsPoint staged[SS_GROUP_SIZE];
    SS_SHARED ss_u32 staged_class[SS_GROUP_SIZE];
    const SsSlot slot = SS_OWN_SLOT;
    const int item = ss_local_id();
    const int classes = slot.head->classes;
    const Softenings softenings = softenings_of(&slot);
    const int group_count = slot.head->group_count;
    for (int number = slot.group; number < group_count; number += launch.groups_per_task) {
        const SsGroup group = slot.groups[number];
        const bool is_target = item < group.count;
        const SsPoint origin = slot.points[group.first];
        const SsPoint target =
            ss_near_form(slot.points[group.first + (is_target ? item : 0)], origin.high, group.compact);
        SS_GLOBAL const ss_u32* list = ss_neighbours_of(&slot, number);
        SsNear near = {{0.0F, 0.0F, 0.0F}, target.mass};
        for (int done = 0; done < group.neighbours; done += SS_GROUP_SIZE) {
            const int count = ss_clamp_int(group.neighbours - done, 0, SS_GROUP_SIZE);
            if (item < count) {
                const ss_u32 entry = list[done + item];
                staged[item] =
                    ss_near_form(slot.points[ss_labelled_index(entry)], origin.high, group.compact);
                staged_class[item] = ss_label(entry);
            }
            ss_barrier();
            for (int begin = 0, end = count; is_target && begin < count; begin = end, end = count) {
                while (staged_class[end - 1] != staged_class[begin]) --end;
                const float eps2 = eps2_of(softenings, group.softening_class * classes + staged_class[begin]);
                if (group.compact) {
                    add_neighbours(near.pull, &target, staged + begin, end - begin, eps2, true);
                } else {
                    add_neighbours(near.pull, &target, staged + begin, end - begin, eps2, false);
                }
            }
            ss_barrier();
        }
        if (is_target) give_near(&slot, group.first + item, near);
    }
}

#if defined(SS_NO_DOUBLES)
/// The host sends the moved bodies as columns, to where the nodes were.
SS_KERNEL(SS_BLOCK_SIZE) place_points(SS_POOL_PARAMETERS) {
    const SsSlot slot = SS_OWN_SLOT;
    const int rank = slot.group * SS_BLOCK_SIZE + (int)ss_local_id();
    if (rank >= slot.count) return;
    SS_GLOBAL const float* columns = (SS_GLOBAL const float*)slot.nodes;
    for (int a = 0; a < 3; ++a) {
        slot.points[rank].high[a] = columns[a * slot.count + rank];
        slot.points[rank].low[a] = columns[(3 + a) * slot.count + rank];
    }
}
#endif

/// One item for each group.
SS_KERNEL(SS_GROUP_SIZE) survey_groups(SS_POOL_PARAMETERS) {
    const SsSlot slot = SS_OWN_SLOT;
    for (int number = slot.group * SS_GROUP_SIZE + (int)ss_local_id(); number < slot.head->group_count;
         number += launch.groups_per_task * SS_GROUP_SIZE) {
        const SsGroup group = slot.groups[number];
        give_voter(&slot, number, ss_voter(&group, slot.cells));
    }
}
