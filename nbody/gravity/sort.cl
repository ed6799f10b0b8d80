// Sorts the bodies by key. Each item finds its own rank, so no work-group waits for another.
#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/launch_shapes.h"

/// Converts the bodies to the tree's units, and sorts each tile's keys.
SS_KERNEL(SS_TILE_SIZE)
sort_tiles(int count, double eps2, double mass_unit, SS_GLOBAL const SsCensus* census,
           SS_GLOBAL const double* positions, SS_GLOBAL const float* masses, SS_GLOBAL SsTreeHead* head,
           SS_GLOBAL SsPoint* unsorted, SS_GLOBAL ss_u64* keys, SS_GLOBAL ss_u32* order) {
    SS_SHARED ss_u64 tile[SS_TILE_SIZE];
    const int body = ss_global_id();
    const int item = ss_local_id();
    const SsFrame frame = ss_frame(*census, count, eps2, mass_unit);
    if (body == 0) head->frame = frame;

    ss_u64 key = (ss_u64)1 << 63;
    if (body < count) {
        const SsVec3 at = ss_column_vector(positions, count, body);
        const SsPoint point = ss_body_point(at.x, at.y, at.z, masses[body], frame.per_kpc);
        unsorted[body] = point;
        key = ss_key(point.high[0], point.high[1], point.high[2], frame.key_scale);
    }
    tile[item] = key;
    ss_barrier();

    if (body < count) {
        int rank = body - item;
#pragma unroll 16
        for (int other = 0; other < SS_TILE_SIZE; ++other) rank += tile[other] < (other < item ? key + 1 : key);
        keys[rank] = key;
        order[rank] = body;
    }
}

/// Merges sorted runs of 2^run_bits keys. The searches of the other runs go side by side.
SS_KERNEL(SS_BLOCK_SIZE)
merge_runs(int count, int run_bits, SS_GLOBAL const ss_u64* SS_RESTRICT keys,
           SS_GLOBAL const ss_u32* SS_RESTRICT order, SS_GLOBAL ss_u64* merged_keys,
           SS_GLOBAL ss_u32* merged_order) {
    const int at = ss_global_id();
    if (at >= count) return;
    const ss_u64 key = keys[at];
    const ss_u32 body = order[at];
    const int base = at >> (run_bits + SS_MERGE_BITS) << (run_bits + SS_MERGE_BITS);
    const int own = (at - base) >> run_bits;

    // For each run, the first key not yet known to go before this one.
    int next[1 << SS_MERGE_BITS];
#pragma unroll
    for (int run = 0; run < 1 << SS_MERGE_BITS; ++run) next[run] = base + (run << run_bits);
    // The steps are half a run, a quarter ... 1, and 1 again.
    for (int size = 1 << run_bits; size > 0; size /= 2) {
        const int step = (size + 1) / 2;
#pragma unroll
        for (int run = 0; run < 1 << SS_MERGE_BITS; ++run) {
            const int probe = next[run] + step - 1;
            const ss_u64 other = probe < count ? keys[probe] : ~(ss_u64)0;
            next[run] += other < (run < own ? key + 1 : key) ? step : 0;
        }
    }
    int rank = base;
#pragma unroll
    for (int run = 0; run < 1 << SS_MERGE_BITS; ++run) {
        rank += (run == own ? at : next[run]) - (base + (run << run_bits));
    }
    merged_keys[rank] = key;
    merged_order[rank] = body;
}
