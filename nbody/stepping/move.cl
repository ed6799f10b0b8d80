#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/gpu/launch_shapes.h"
#include "nbody/potentials/field.h"
#include "nbody/stepping/move.h"

SS_FN void store_column_vector(SS_GLOBAL double* columns, int count, int body, SsVec3 value) {
    columns[body] = value.x;
    columns[count + body] = value.y;
    columns[2 * count + body] = value.z;
}

SS_KERNEL(SS_BLOCK_SIZE)
move_bodies(int count, SsMove move, double softening, SsDoubles field, SsDoubles motions, int motion_offset,
            SS_GLOBAL const SsVec3* accelerations, SS_GLOBAL double* positions, SS_GLOBAL double* velocities,
            SS_GLOBAL ss_u32* magnitude_sum) {
    SS_SHARED ss_u32 part;
    const int body = ss_global_id();
    if (ss_local_id() == 0) part = 0;
    ss_barrier();

    if (body < count) {
        SsVec3 x = ss_column_vector(positions, count, body);
        if (move.kicks > 0) {
            SsVec3 v = ss_column_vector(velocities, count, body);
            const SsVec3 gravity = accelerations[body];
            SsDoubles motion = motions + motion_offset;
            const SsVec3 a = ss_add(gravity, ss_field_acceleration(field, motion, x));
            const SsVec3 shift = ss_frame_acceleration(motion);
            const double dt = move.timestep;
            v = ss_vec3(ss_kick(v.x, a.x, shift.x, dt, move.kicks),
                        ss_kick(v.y, a.y, shift.y, dt, move.kicks),
                        ss_kick(v.z, a.z, shift.z, dt, move.kicks));
            store_column_vector(velocities, count, body, v);
            if (move.drift) {
                x = ss_vec3(ss_drift(x.x, v.x, dt), ss_drift(x.y, v.y, dt), ss_drift(x.z, v.z, dt));
                store_column_vector(positions, count, body, x);
            }
        }
        ss_atomic_add(&part, ss_magnitude(x.x, x.y, x.z, softening));
    }
    ss_barrier();

    if (ss_local_id() == 0 && ss_precedes_gravity(&move)) ss_atomic_add(magnitude_sum, part);
}
