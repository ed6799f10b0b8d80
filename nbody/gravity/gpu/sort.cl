// Sorts the bodies by key. Each item finds its own rank, so no work-group waits for another.
#include "nbody/gravity/gpu/edges.h"

#define SEARCHES ((SS_MERGE_KEYS << SS_MERGE_BITS) / SS_TILE_SIZE)

/// The passes write to each of two places in turn, and the last to place 0.
SS_FN SS_GLOBAL ss_u64* keys_in(const SsSlot* slot, int place) {
    return place == 0 ? slot->keys : (SS_GLOBAL ss_u64*)slot->cells;
}

SS_FN SS_GLOBAL ss_u32* order_in(const SsSlot* slot, int place) {
    return place == 0 ? slot->order : (SS_GLOBAL ss_u32*)(keys_in(slot, 1) + slot->capacity);
}

/// Converts the bodies to the tree's units, and sorts each tile's keys into place `to`.
SS_KERNEL(SS_TILE_SIZE) sort_tiles(SS_POOL_PARAMETERS) {
    SS_SHARED ss_u64 tile[SS_TILE_SIZE];
    const SsSlot slot = SS_OWN_SLOT;
    SS_GLOBAL SsHead* head = slot.head;
    const int count = slot.count;
    const int item = ss_local_id();
    const int body = slot.group * SS_TILE_SIZE + item;
    if (body == 0) head->node_count = head->group_count = 0;
    if (body < SS_VOTES) head->survey.bodies[body] = head->survey.log_speeds[body] = 0;

    ss_u64 key = ~(ss_u64)0;
    if (body < count) {
        ss_u32 first_octave;
        const SsPoint point = take_body(&slot, body, &first_octave);
        key = ss_key(point.high, first_octave, ss_class_of_body(&slot, body), head->class_bits);
    }
    tile[item] = key;
    ss_barrier();

    if (body < count) {
        int rank = body - item;
#pragma unroll 8
        for (int other = 0; other < item; ++other) rank += tile[other] <= key;
#pragma unroll 8
        for (int other = SS_TILE_SIZE - 1; other > item; --other) rank += tile[other] < key;
        keys_in(&slot, launch.to)[rank] = key;
        order_in(&slot, launch.to)[rank] = body;
    }
}

/// Merges sorted runs of 2^`from` keys into place `to`. Several items share a key, and each searches a few of
/// the other runs side by side for the keys that go before it.
SS_KERNEL(SS_TILE_SIZE) merge_runs(SS_POOL_PARAMETERS) {
    SS_SHARED int found[SS_TILE_SIZE];
    const SsSlot slot = SS_OWN_SLOT;
    SS_GLOBAL const ss_u64* keys = keys_in(&slot, 1 - launch.to);
    const int count = slot.count;
    const int run_bits = launch.from;
    const int item = ss_local_id();
    const int first = slot.group * SS_MERGE_KEYS;
    const int at = first + item % SS_MERGE_KEYS;
    const int base = first >> (run_bits + SS_MERGE_BITS) << (run_bits + SS_MERGE_BITS);
    const int own_start = first >> run_bits << run_bits;
    const int start = base + (item / SS_MERGE_KEYS * SEARCHES << run_bits);
    const ss_u64 key = keys[at < count ? at : first];

    int before = 0;
    if (start < count && first < count) {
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
        keys_in(&slot, launch.to)[rank] = key;
        order_in(&slot, launch.to)[rank] = order_in(&slot, 1 - launch.to)[at];
    }
}
