// The CPU's loops that build a tree.
#include "nbody/gravity/cpu/kernels.hpp"

namespace starstream::nbody::SS_SIMD {

void convert_bodies(const SsPhase* bodies, const float* masses, int count, double per_kpc,
                    SsPoint* __restrict points) {
    for (int i = 0; i < count; ++i) {
        const SsVec3& at = bodies[i].position;
        ss_store_point(points + i, ss_body_point(at.x, at.y, at.z, masses[i], per_kpc));
    }
}

void make_points(const SsPhase* bodies, const float* masses, SofteningView softening, int begin, int end,
                 const SsFrame& frame, SsPoint* __restrict points, ss_u64* __restrict keys) {
    const double per_kpc = frame.per_kpc;
    const ss_u32 first_octave = frame.first_octave;
    for (int i = begin; i < end; ++i) {
        const SsVec3& at = bodies[i].position;
        const SsPoint point = ss_body_point(at.x, at.y, at.z, masses[i], per_kpc);
        ss_store_point(points + (i - begin), point);
        keys[i - begin] = ss_key(point.high, first_octave, softening.class_of_body[i], softening.class_bits);
    }
}

void make_spans(const TreeView& tree, int level, int begin, int end) {
    for (int index = begin; index < end; ++index) {
        ss_make_span(tree.points, tree.spans, tree.keys.count, level, index);
    }
}

// A gap splits a node with children if it is the widest within some run of SS_LEAF_SIZE + 1 bodies,
// or if it parts two softening classes. The widest gap of a run is the one of least shared depth.
void mark_splits(const TreeView& tree, int word) {
    const int base = 64 * word;
    const auto shared = [&](int first, int last, int otherwise) {
        const bool exists = first >= 0 && last < tree.keys.count;
        return static_cast<unsigned char>(exists ? ss_shared_depth(tree.keys, first, last) : otherwise);
    };
    // The depth of each run that ends at body base + i, and then the deepest run around each gap.
    unsigned char across[64 + SS_LEAF_SIZE];
    for (int i = 1; i < 64 + SS_LEAF_SIZE; ++i) across[i] = shared(base + i - SS_LEAF_SIZE, base + i, 0);
    unsigned char most[64] = {};
    for (int run = 1; run <= SS_LEAF_SIZE; ++run) {
        for (int i = 0; i < 64; ++i) most[i] = across[i + run] > most[i] ? across[i + run] : most[i];
    }
    ss_u64 mask = 0;
    for (int i = 0; i < 64; ++i) {
        const int depth = shared(base + i, base + i + 1, 255);
        mask |= static_cast<ss_u64>(depth == most[i] || depth < tree.keys.class_bits) << i;
    }
    tree.splits[word].mask = mask;
}

ss_u32 first_child(const TreeView& tree, SsRun node) {
    const int split = ss_split(tree.keys, node);
    const Splits& splits = tree.splits[split / 64];
    return 2 * (splits.before + __builtin_popcountll(splits.mask & ((ss_u64{1} << split % 64) - 1)));
}

void make_cells(const TreeView& tree, int word) {
    ss_u32 index = 2 * tree.splits[word].before;
    for (ss_u64 mask = tree.splits[word].mask; mask != 0; mask &= mask - 1) {
        const int split = 64 * word + __builtin_ctzll(mask);
        const SsRun runs[2] = {ss_child(tree.keys, split, 0), ss_child(tree.keys, split, 1)};
        const bool parent_is_large = runs[1].last - runs[0].first >= SS_GROUP_SIZE;
        for (const SsRun run : runs) {
            const ss_u32 size = run.last - run.first + 1;
            SsCell& cell = tree.cells[index];
            SsGroup& group = tree.boxes[index];
            ss_finish_cell(ss_sum_run(tree.points, tree.spans, tree.keys.count, run), &cell, &group);
            cell.link =
                ss_is_leaf(tree.keys, run) ? ss_link(run.first, size) : ss_link(first_child(tree, run), 0);
            group.softening_class = ss_class_of(tree.keys, run.first);
            if (ss_is_class_root(tree.keys, split, run)) tree.class_roots[group.softening_class] = index;
            group.cell = index++;
            group.first = run.first;
            group.count = ss_is_group(tree.keys, split, run, parent_is_large) ? size : 0;
        }
    }
}

}  // namespace starstream::nbody::SS_SIMD
