#include "nbody/gravity/cpu/tree.hpp"

#include <algorithm>

namespace starstream::nbody {
namespace {

/// One task makes this many levels of spans, for 4^levels bodies.
constexpr int task_levels = 5;
constexpr int task_bodies = 1 << (SS_SPAN_BITS * task_levels);

static_assert(sizeof(SsSums) <= (SS_SPAN_SIZE - 1) * sizeof(SsPoint), "the spans must fit the scratch space");

}  // namespace

CpuTree::CpuTree(const cl_util::Engine& engine, const GravitySettings& settings, std::span<const Body> bodies)
    : threads_(engine.threads),
      simd_(engine.simd),
      settings_(settings),
      masses_(tree_masses(settings, bodies)),
      sort_(*threads_, static_cast<int>(bodies.size())),
      points_(bodies.size()),
      scratch_(bodies.size() * sizeof(SsPoint)),
      splits_((bodies.size() + 63) / 64) {
    view_.keys = {sort_.keys().data(), static_cast<int>(bodies.size()), settings.classes.bits};
    view_.class_roots = class_roots_.data();
    view_.order = sort_.order().data();
    view_.points = points_.data();
    view_.spans = reinterpret_cast<SsSums*>(scratch_.data());
    view_.splits = splits_.data();
}

void CpuTree::build(Positions positions, ss_u32 magnitude_sum) {
    frame_ = ss_frame(magnitude_sum, view_.keys.count, settings_.least_eps2, settings_.mass_unit);
    sort_points(positions);
    sum_spans();
    link_cells();
}

void CpuTree::sort_points(Positions positions) {
    const auto convert = SS_SIMD_SELECT(simd_, make_points);
    auto* unsorted = reinterpret_cast<SsPoint*>(scratch_.data());
    sort_.sort(
        [&](int begin, int end, std::uint64_t* keys) {
            convert(positions, masses_.data(), view_of(settings_.classes), begin, end, frame_,
                    unsorted + begin, keys);
        },
        [&](int begin, int end) {
            for (int rank = begin; rank < end; ++rank) points_[rank] = unsorted[view_.order[rank]];
        });
}

void CpuTree::sum_spans() {
    const auto spans = SS_SIMD_SELECT(simd_, make_spans);
    const auto mark = SS_SIMD_SELECT(simd_, mark_splits);
    threads_->for_ranges(view_.keys.count, task_bodies, [&](std::size_t begin, std::size_t end, int) {
        for (int level = 1; level <= task_levels; ++level) {
            const int shift = SS_SPAN_BITS * level;
            spans(view_, level, static_cast<int>(begin >> shift), static_cast<int>(end >> shift));
        }
        for (std::size_t body = begin; body < end; body += 64) mark(view_, static_cast<int>(body / 64));
    });
    for (int level = task_levels + 1; view_.keys.count >> (SS_SPAN_BITS * level) > 0; ++level) {
        spans(view_, level, 0, view_.keys.count >> (SS_SPAN_BITS * level));
    }
}

void CpuTree::link_cells() {
    ss_u32 pairs = 0;
    for (Splits& splits : splits_) {
        splits.before = pairs;
        pairs += __builtin_popcountll(splits.mask);
    }
    if (cells_.size() <= pairs) {
        // Nothing in them is needed, and a copy would raise the peak of memory.
        cells_ = std::vector<CellPair>();
        groups_ = std::vector<SsGroup>();
        cells_.resize(pairs + pairs / 16 + 1);
        groups_.resize(2 * cells_.size());
    }
    cells_[pairs] = {};
    view_.cells = cells_.data()->cell;
    view_.groups = groups_.data();
    view_.empty_cell = 2 * pairs;
    view_.root_child = SS_SIMD_SELECT(simd_, first_child)(view_, {0, view_.keys.count - 1});

    const auto make = SS_SIMD_SELECT(simd_, make_cells);
    threads_->for_ranges(splits_.size(), 4, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t word = begin; word < end; ++word) make(view_, static_cast<int>(word));
    });
}

Interactions CpuTree::accelerate(Vec3* accelerations) {
    struct alignas(64) Tally {
        Interactions work;
    };
    std::vector<Tally> tallies(threads_->size());
    const WalkTask task = {&view_, settings_.opening, frame_, view_of(settings_.classes), accelerations};
    const auto walk = SS_SIMD_SELECT(simd_, walk_groups);
    // Neighbouring groups meet the same cells, so tasks are as long as balance allows.
    const int grain = std::clamp(static_cast<int>(view_.empty_cell) / (24 * threads_->size()), 32, 1024);
    threads_->for_ranges(view_.empty_cell, grain, [&](std::size_t begin, std::size_t end, int thread) {
        walk(task, static_cast<int>(begin), static_cast<int>(end), tallies[thread].work);
    });

    Interactions total;
    for (const Tally& tally : tallies) {
        total.judged += tally.work.judged;
        total.distant += tally.work.distant;
        total.cells += tally.work.cells;
        total.points += tally.work.points;
    }
    return total;
}

}  // namespace starstream::nbody
