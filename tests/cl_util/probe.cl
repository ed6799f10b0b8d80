// Kernels that exercise the plumbing and the arithmetic rules of every device.
#include "cl_util/kernel_prelude.h"
#include "tests/cl_util/probe.h"

SS_KERNEL(PROBE_GROUP) probe_affine(SS_GLOBAL double* values, ss_u32 count, ProbeAffine map) {
    const ss_u32 i = ss_global_id();
    if (i < count) values[i] = probe_apply(map, values[i]);
}

SS_KERNEL(PROBE_GROUP) probe_arithmetic(SS_GLOBAL const double* in, SS_GLOBAL double* out, ss_u32 count) {
    const ss_u32 i = ss_global_id();
    if (i < count) out[i] = probe_formula(i, in[3 * i], in[3 * i + 1], in[3 * i + 2]);
}

SS_KERNEL(PROBE_GROUP) probe_square(SS_GLOBAL float* value) {
    if (ss_global_id() == 0) *value = ss_fmaf(*value, *value, 0.0F);
}

SS_KERNEL(PROBE_GROUP) probe_group_sums(SS_GLOBAL const ss_u32* values, SS_GLOBAL ss_u32* total) {
    SS_SHARED ss_u32 shared[PROBE_GROUP];
    shared[ss_local_id()] = values[ss_global_id()];
    ss_barrier();
    if (ss_local_id() == 0) {
        ss_u32 sum = 0;
        for (int i = 0; i < PROBE_GROUP; ++i) sum += shared[i];
        ss_atomic_add(total, sum);
    }
}
