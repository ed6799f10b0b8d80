#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/formulas/pair.h"

SS_KERNEL(SS_GROUP_SIZE)
sum_pairs(int count, SS_GLOBAL const SsPoint* sources, SS_GLOBAL float* out) {
    SS_SHARED SsPoint tile[SS_GROUP_SIZE];
    const SsPoint target = sources[ss_local_id()];
    float sum[3] = {0.0F, 0.0F, 0.0F};
    for (int first = 0; first < count; first += SS_GROUP_SIZE) {
        tile[ss_local_id()] = sources[first + ss_local_id()];
        ss_barrier();
#pragma unroll 8
        for (int i = 0; i < SS_GROUP_SIZE; ++i) {
            const SsPoint source = tile[i];
            ss_add_point(sum, &source, target.high, target.low, 0.01F, true);
        }
        ss_barrier();
    }
    out[ss_global_id()] = sum[0] + sum[1] + sum[2];
}
