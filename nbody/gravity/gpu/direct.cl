#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/formulas/direct.h"
#include "nbody/gravity/gpu/launch_shapes.h"

/// Adds the sources from `begin` to `end` to every body's sum. A `begin` of 0 starts the sums.
SS_KERNEL(SS_BLOCK_SIZE)
sum_directly(int count, int begin, int end, int classes, SS_GLOBAL const double* SS_RESTRICT eps2,
             SS_GLOBAL const unsigned char* SS_RESTRICT class_of_body,
             SS_GLOBAL const double* SS_RESTRICT positions, SS_GLOBAL const double* SS_RESTRICT masses,
             SS_GLOBAL SsVec3* accelerations) {
    const int body = ss_global_id();
    if (body >= count) return;
    const SsVec3 target = ss_column_vector(positions, count, body);
    SS_GLOBAL const double* own_eps2 = eps2 + class_of_body[body] * classes;
    SsVec3 sum = ss_vec3(0.0, 0.0, 0.0);
    if (begin > 0) sum = accelerations[body];
    for (int source = begin; source < end; ++source) {
        sum = ss_add_direct(sum, ss_subtract(ss_column_vector(positions, count, source), target),
                            masses[source], own_eps2[class_of_body[source]]);
    }
    accelerations[body] = sum;
}
