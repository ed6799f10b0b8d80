#include "nbody/gravity/formulas/direct.h"
#include "nbody/gravity/gpu/pool.h"

/// Adds the sources `from` ... `to` - 1 to every body's sum. A `from` of 0 starts the sums.
SS_KERNEL(SS_BLOCK_SIZE) sum_directly(SS_POOL_PARAMETERS) {
    const SsSlot slot = SS_OWN_SLOT;
    const int body = slot.group * SS_BLOCK_SIZE + (int)ss_local_id();
    if (body >= slot.count) return;
    const SsVec3 target = slot.starts[body].position;
    SS_GLOBAL const double* own_eps2 = slot.eps2 + ss_class_of_body(&slot, body) * slot.head->classes;
    SsVec3 sum = ss_vec3(0.0, 0.0, 0.0);
    if (launch.from > 0) sum = slot.gravity[body];
    const int end = launch.to < slot.count ? launch.to : slot.count;
    for (int source = launch.from; source < end; ++source) {
        sum = ss_add_direct(sum, ss_subtract(slot.starts[source].position, target),
                            slot.direct_masses[source], own_eps2[ss_class_of_body(&slot, source)]);
    }
    slot.gravity[body] = sum;
}
