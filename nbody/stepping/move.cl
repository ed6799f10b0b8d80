// A task's detail is an SsMove, followed by the field's motion at that step.
#include "nbody/gravity/gpu/pool.h"
#include "nbody/potentials/field.h"
#include "nbody/stepping/move.h"

#define EACH_AXIS(formula) ss_vec3(formula(x), formula(y), formula(z))

/// `which` is 0 for the positions and 1 for the velocities.
SS_FN SsVec3 load_column(const SsSlot* slot, int which, int rank) {
    SS_GLOBAL const double* x = slot->columns + 3 * which * slot->capacity + rank;
    return ss_vec3(x[0], x[slot->capacity], x[2 * slot->capacity]);
}

SS_FN void store_column(const SsSlot* slot, int which, int rank, SsVec3 value) {
    SS_GLOBAL double* x = slot->columns + 3 * which * slot->capacity + rank;
    x[0] = value.x;
    x[slot->capacity] = value.y;
    x[2 * slot->capacity] = value.z;
}

SS_FN SsVec3 near_pull(const SsSlot* slot, const SsMove* move, int rank) {
    const SsNear near = slot->near[rank];
    const double unit = slot->head->frame.acceleration;
    return ss_vec3(ss_near_pull(move, near.pull[0], unit), ss_near_pull(move, near.pull[1], unit),
                   ss_near_pull(move, near.pull[2], unit));
}

SS_FN ss_u32 body_at(const SsSlot* slot, int rank) { return slot->head->direct ? rank : slot->order[rank]; }

SS_FN SsVec3 half_kick(const SsMove* move, SsVec3 gravity, SsVec3 field, SsVec3 frame) {
#define KICK(a) ss_half_kick(move, gravity.a, field.a, frame.a)
    return EACH_AXIS(KICK);
}

SS_DENSE_KERNEL(SS_BLOCK_SIZE, 6) move_bodies(SS_POOL_PARAMETERS, SS_GLOBAL SsPhase* views) {
    const SsSlot slot = SS_OWN_SLOT;
    const int rank = slot.group * SS_BLOCK_SIZE + (int)ss_local_id();
    if (rank >= slot.count) return;
    const SsMove move = *(SS_GLOBAL const SsMove*)slot.detail;
    SsDoubles motion = slot.detail + sizeof(SsMove) / sizeof(double);
    const bool at_start = move.taken == 0;

    SsPhase body;
    if (at_start) {
        body = slot.starts[body_at(&slot, rank)];
    } else {
        body.position = load_column(&slot, 0, rank);
        body.velocity = load_column(&slot, 1, rank);
    }
    const SsVec3 near = near_pull(&slot, &move, rank);
    const SsVec3 field = ss_field_acceleration(constants + slot.head->field, motion, body.position);
    const SsVec3 frame = ss_frame_acceleration(motion);

    SsVec3 gravity = near;
    if (!at_start) {
        body.velocity = ss_add(body.velocity, half_kick(&move, near, field, frame));
    } else {
        const SsVec3 whole = slot.gravity[rank];
        if (move.owed > 0) {
#define CLOSING(a) ss_second_closing_gravity(&move, whole.a)
            body.velocity = ss_add(body.velocity, half_kick(&move, EACH_AXIS(CLOSING), field, frame));
            slot.starts[body_at(&slot, rank)].velocity = body.velocity;
        }
#define OPENING(a) ss_opening_gravity(&move, whole.a, near.a)
        gravity = EACH_AXIS(OPENING);
        if (move.leaves && move.window > 1) slot.gravity[rank] = ss_subtract(whole, near);
    }

    if (move.view != SS_NO_VIEW) {
        SsPhase seen = body;
        if (!at_start) {
            const SsVec3 far = slot.gravity[rank];
#define POSITION(a) ss_seen_position(&move, body.position.a, far.a)
#define VELOCITY(a) ss_seen_velocity(&move, body.velocity.a, far.a)
            seen.position = EACH_AXIS(POSITION);
            seen.velocity = EACH_AXIS(VELOCITY);
        }
        views[(ss_u64)move.view * slot.capacity + ss_labelled_index(slot.view_places[body_at(&slot, rank)])] =
            seen;
    }
    if (!move.leaves) return;

    const SsVec3 velocity = ss_add(body.velocity, half_kick(&move, gravity, field, frame));
#define DRIFT(a) ss_drift(&move, body.position.a, velocity.a)
    const SsVec3 at = EACH_AXIS(DRIFT);
    store_column(&slot, 0, rank, at);
    store_column(&slot, 1, rank, velocity);
    if (move.window > 1)
        slot.points[rank] = ss_body_point(at.x, at.y, at.z, slot.near[rank].mass, slot.head->frame.per_kpc);
}

/// Gives the first part of the closing kick, and puts the bodies back in their own order.
SS_KERNEL(SS_BLOCK_SIZE) end_window(SS_POOL_PARAMETERS, SS_GLOBAL SsPhase* views) {
    SS_SHARED ss_u32 magnitudes;
    const SsSlot slot = SS_OWN_SLOT;
    const SsMove move = *(SS_GLOBAL const SsMove*)slot.detail;
    const int rank = slot.group * SS_BLOCK_SIZE + (int)ss_local_id();
    if (ss_local_id() == 0) magnitudes = 0;
    ss_barrier();

    if (rank < slot.count) {
        SsPhase body = {load_column(&slot, 0, rank), load_column(&slot, 1, rank)};
        const SsVec3 near = near_pull(&slot, &move, rank);
#define FIRST_KICK(a) ss_first_closing_kick(&move, near.a)
        if (move.window > 1) body.velocity = ss_add(body.velocity, EACH_AXIS(FIRST_KICK));
        slot.starts[body_at(&slot, rank)] = body;
        const SsVec3 at = body.position;
        ss_atomic_add(&magnitudes, ss_magnitude(at.x, at.y, at.z, slot.head->least_softening));
    }
    ss_barrier();

    if (ss_local_id() == 0) ss_atomic_add(&slot.head->magnitude_sum, magnitudes);
}
