// Sorts the bodies by key. Each item finds its own rank, so no work-group waits for another.
#include "cl_util/kernel_prelude.h"
#include "nbody/gravity/gpu/launch_shapes.h"

#define SEARCHES ((SS_MERGE_KEYS << SS_MERGE_BITS) / SS_TILE_SIZE)

/// Converts the bodies to the tree's units, and sorts each tile's keys.
SS_KERNEL(SS_TILE_SIZE)
sort_tiles(int count, int class_bits, double least_eps2, double mass_unit,
           SS_GLOBAL const ss_u32* magnitude_sum, SS_GLOBAL const double* positions,
           SS_GLOBAL const float* masses, SS_GLOBAL const unsigned char* class_of_body,
           SS_GLOBAL SsTreeHead* head, SS_GLOBAL SsPoint* unsorted, SS_GLOBAL ss_u64* keys,
           SS_GLOBAL ss_u32* order) {
    SS_SHARED ss_u64 tile[SS_TILE_SIZE];
    const int body = ss_global_id();
    const int item = ss_local_id();
    const SsFrame frame = ss_frame(*magnitude_sum, count, least_eps2, mass_unit);
    if (body == 0) {
        head->frame = frame;
        head->node_count = 0;
        head->group_count = 0;
    }

    ss_u64 key = ~(ss_u64)0;
    if (body < count) {
        const SsVec3 at = ss_column_vector(positions, count, body);
        const SsPoint point = ss_body_point(at.x, at.y, at.z, masses[body], frame.per_kpc);
        unsorted[body] = point;
        key = ss_key(point.high, frame.first_octave, class_of_body[body], class_bits);
    }
    tile[item] = key;
    ss_barrier();

    if (body < count) {
        int rank = body - item;
#pragma unroll 8
        for (int other = 0; other < item; ++other) rank += tile[other] <= key;
#pragma unroll 8
        for (int other = SS_TILE_SIZE - 1; other > item; --other) rank += tile[other] < key;
        keys[rank] = key;
        order[rank] = body;
    }
}

/// Merges sorted runs of 2^run_bits keys. Several items share a key, and each searches a few of the
/// other runs side by side for the keys that go before it.
SS_KERNEL(SS_TILE_SIZE)
merge_runs(int count, int run_bits, SS_GLOBAL const ss_u64* SS_RESTRICT keys,
           SS_GLOBAL const ss_u32* SS_RESTRICT order, SS_GLOBAL ss_u64* merged_keys,
           SS_GLOBAL ss_u32* merged_order) {
    SS_SHARED int found[SS_TILE_SIZE];
    const int item = ss_local_id();
    const int first = ss_group_id() * SS_MERGE_KEYS;
    const int at = first + item % SS_MERGE_KEYS;
    const int base = first >> (run_bits + SS_MERGE_BITS) << (run_bits + SS_MERGE_BITS);
    const int own_start = first >> run_bits << run_bits;
    const int start = base + (item / SS_MERGE_KEYS * SEARCHES << run_bits);
    const ss_u64 key = keys[at < count ? at : first];

    int before = 0;
    if (start < count) {
        ss_u64 limit[SEARCHES];
        int known[SEARCHES];  // the last key known to go before this one
#pragma unroll
        for (int i = 0; i < SEARCHES; ++i) {
            const int run_start = start + (i << run_bits);
            limit[i] = run_start == own_start ? 0 : run_start < own_start ? key + 1 : key;
            known[i] = run_start - 1;
            before -= known[i];
        }
        // The steps are half a run, a quarter ... 1, and 1 again.
        for (int size = 1 << run_bits; size > 0; size /= 2) {
#pragma unroll
            for (int i = 0; i < SEARCHES; ++i) {
                const int probe = known[i] + (size + 1) / 2;
                const ss_u64 other = keys[probe < count ? probe : first];
                known[i] = (probe < count) & (other < limit[i]) ? probe : known[i];
            }
        }
#pragma unroll
        for (int i = 0; i < SEARCHES; ++i) before += known[i];
    }
    found[item] = before;
    ss_barrier();

    if (item < SS_MERGE_KEYS && at < count) {
        int rank = base + (at - own_start);
        for (int other = item; other < SS_TILE_SIZE; other += SS_MERGE_KEYS) rank += found[other];
        merged_keys[rank] = key;
        merged_order[rank] = order[at];
    }
}
