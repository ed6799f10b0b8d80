// Where the tree's floats meet the bodies' doubles. A device without doubles leaves that to the host, and
// has floats in their place. All else in the tree's kernels is the same for both.
#ifndef STARSTREAM_NBODY_GRAVITY_GPU_EDGES_H
#define STARSTREAM_NBODY_GRAVITY_GPU_EDGES_H

#include "nbody/gravity/gpu/pool.h"

#if !defined(SS_NO_DOUBLES)

/// A body's point, which it also leaves among the unsorted ones. Body 0 stores the frame.
SS_FN SsPoint take_body(const SsSlot* slot, int body, ss_u32* first_octave) {
    SS_GLOBAL SsHead* head = slot->head;
    const SsFrame frame = ss_frame(head->magnitude_sum, slot->count, head->least_eps2, head->mass_unit);
    if (body == 0) head->frame = frame;
    *first_octave = frame.first_octave;
    const SsVec3 at = slot->starts[body].position;
    const SsPoint point = ss_body_point(at.x, at.y, at.z, slot->masses[body], frame.per_kpc);
    slot->unsorted[body] = point;
    return point;
}

typedef struct Softenings {
    SS_GLOBAL const double* eps2;  ///< for each pair of classes, kpc^2
    double per_kpc;
} Softenings;

SS_FN Softenings softenings_of(const SsSlot* slot) {
    const Softenings softenings = {slot->eps2, slot->head->frame.per_kpc};
    return softenings;
}

SS_FN float eps2_of(Softenings softenings, int pair) {
    return ss_tree_eps2(softenings.eps2[pair], softenings.per_kpc);
}

SS_FN float least_eps2_of(const SsSlot* slot) { return slot->head->frame.least_eps2; }
SS_FN float travel_of(const SsSlot* slot) { return ss_tree_length(*slot->detail, slot->head->frame.per_kpc); }

SS_FN void give_gravity(const SsSlot* slot, int rank, const float* pull) {
    const double unit = slot->head->frame.acceleration;
    slot->gravity[rank] = ss_vec3(ss_acceleration(pull[0], unit), ss_acceleration(pull[1], unit),
                                  ss_acceleration(pull[2], unit));
}

SS_FN void give_near(const SsSlot* slot, int rank, SsNear near) { slot->near[rank] = near; }

SS_FN void give_voter(const SsSlot* slot, int number, SsVoter voter) {
    SS_GLOBAL SsHead* head = slot->head;
    const SsWindowLimits limits = head->window_limits;
    const SsVote vote = ss_vote(&limits, head->frame, voter, slot->order, slot->starts);
    ss_atomic_add(&head->survey.bodies[vote.steps], vote.bodies);
    ss_atomic_add(&head->survey.log_speeds[vote.steps], vote.bodies * vote.log_speed);
}

#else

SS_FN SS_GLOBAL const SsHostFrame* host_frame(const SsSlot* slot) {
    return (SS_GLOBAL const SsHostFrame*)slot->detail;
}

SS_FN SsPoint take_body(const SsSlot* slot, int body, ss_u32* first_octave) {
    *first_octave = host_frame(slot)->first_octave;
    return slot->unsorted[body];
}

typedef SS_GLOBAL const float* Softenings;

SS_FN Softenings softenings_of(const SsSlot* slot) { return (Softenings)(host_frame(slot) + 1); }
SS_FN float eps2_of(Softenings softenings, int pair) { return softenings[pair]; }
SS_FN float least_eps2_of(const SsSlot* slot) { return host_frame(slot)->least_eps2; }
SS_FN float travel_of(const SsSlot* slot) { return host_frame(slot)->travel; }

/// All x, then all y, then all z, as the host's vector loops take them.
SS_FN void store_columns(const SsSlot* slot, SS_GLOBAL float* columns, int rank, const float* pull) {
    for (int a = 0; a < 3; ++a) columns[a * slot->count + rank] = pull[a];
}

SS_FN void give_gravity(const SsSlot* slot, int rank, const float* pull) {
    store_columns(slot, (SS_GLOBAL float*)slot->spans, rank, pull);
}

SS_FN void give_near(const SsSlot* slot, int rank, SsNear near) {
    store_columns(slot, (SS_GLOBAL float*)slot->near, rank, near.pull);
}

SS_FN void give_voter(const SsSlot* slot, int number, SsVoter voter) {
    ((SS_GLOBAL SsVoter*)slot->near)[number] = voter;
}

#endif

#endif
