#include "nbody/gravity/cpu_tree.hpp"

#include <algorithm>

namespace starstream::nbody {
namespace {

/// One task makes this many levels of pieces, for 4^levels bodies.
constexpr int task_levels = 5;
constexpr int task_bodies = 1 << (SS_PIECE_BITS * task_levels);

static_assert(sizeof(SsSums) <= (SS_PIECE_SIZE - 1) * sizeof(SsPoint),
              "the pieces must fit the scratch space");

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
    view_.count = static_cast<int>(bodies.size());
    view_.keys = sort_.keys().data();
    view_.order = sort_.order().data();
    view_.points = points_.data();
    view_.pieces = reinterpret_cast<SsSums*>(scratch_.data());
    view_.splits = splits_.data();
}

void CpuTree::build(Positions positions, SsCensus census) {
    frame_ = ss_frame(census, view_.count, settings_.eps2, settings_.mass_unit);
    sort_points(positions);
    sum_pieces();
    link_cells();
}

void CpuTree::sort_points(Positions positions) {
    const auto convert = SS_SIMD_SELECT(simd_, make_points);
    auto* unsorted = reinterpret_cast<SsPoint*>(scratch_.data());
    sort_.sort(
        [&](int begin, int end, std::uint64_t* keys) {
            convert(positions, masses_.data(), begin, end, frame_, unsorted + begin, keys);
        },
        [&](int begin, int end) {
            for (int rank = begin; rank < end; ++rank) points_[rank] = unsorted[view_.order[rank]];
        });
}

void CpuTree::sum_pieces() {
    const auto pieces = SS_SIMD_SELECT(simd_, make_pieces);
    const auto mark = SS_SIMD_SELECT(simd_, mark_splits);
    threads_->for_ranges(view_.count, task_bodies, [&](std::size_t begin, std::size_t end, int) {
        for (int level = 1; level <= task_levels; ++level) {
            const int shift = SS_PIECE_BITS * level;
            pieces(view_, level, static_cast<int>(begin >> shift), static_cast<int>(end >> shift));
        }
        for (std::size_t body = begin; body < end; body += 64) mark(view_, static_cast<int>(body / 64));
    });
    for (int level = task_levels + 1; view_.count >> (SS_PIECE_BITS * level) > 0; ++level) {
        pieces(view_, level, 0, view_.count >> (SS_PIECE_BITS * level));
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
    view_.root_child = SS_SIMD_SELECT(simd_, first_child)(view_, {0, view_.count - 1});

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
    const WalkTask task = {&view_, settings_.opening, frame_, accelerations};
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
