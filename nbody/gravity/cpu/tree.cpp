#include "nbody/gravity/cpu/tree.hpp"

#include <algorithm>
#include <iterator>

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
      near_(3 * bodies.size()),
      scratch_(bodies.size() * sizeof(SsPoint)),
      splits_((bodies.size() + 63) / 64) {
    view_.keys = {sort_.keys().data(), static_cast<int>(bodies.size()), settings.classes.bits};
    view_.class_roots = class_roots_.data();
    view_.order = sort_.order().data();
    view_.points = points_.data();
    view_.spans = reinterpret_cast<SsSums*>(scratch_.data());
    view_.splits = splits_.data();
}

void CpuTree::build(const SsPhase* bodies, ss_u32 magnitude_sum) {
    frame_ = ss_frame(magnitude_sum, view_.keys.count, settings_.least_eps2, settings_.mass_unit);
    sort_points(bodies);
    sum_spans();
    link_cells();
}

void CpuTree::sort_points(const SsPhase* bodies) {
    const auto convert = SS_SIMD_SELECT(simd_, make_points);
    auto* unsorted = reinterpret_cast<SsPoint*>(scratch_.data());
    sort_.sort(
        [&](int begin, int end, std::uint64_t* keys) {
            convert(bodies, masses_.data(), view_of(settings_.classes), begin, end, frame_, unsorted + begin,
                    keys);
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
        boxes_ = std::vector<SsGroup>();
        cells_.resize(pairs + pairs / 16 + 1);
        boxes_.resize(2 * cells_.size());
    }
    cells_[pairs] = {};
    view_.cells = cells_.data()->cell;
    view_.boxes = boxes_.data();
    view_.empty_cell = 2 * pairs;
    view_.root_child = SS_SIMD_SELECT(simd_, first_child)(view_, {0, view_.keys.count - 1});

    const auto make = SS_SIMD_SELECT(simd_, make_cells);
    threads_->for_ranges(splits_.size(), 4, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t word = begin; word < end; ++word) make(view_, static_cast<int>(word));
    });

    // A group touches the gap at which its parent splits, so the cells' order is also the groups'.
    groups_.clear();
    std::copy_if(boxes_.begin(), boxes_.begin() + view_.empty_cell, std::back_inserter(groups_),
                 [](const SsGroup& box) { return box.count > 0; });
}

// Neighbouring groups meet the same cells, so tasks are as long as balance allows.
std::size_t CpuTree::groups_per_task() const {
    return std::clamp<std::size_t>(groups_.size() / (std::size_t{12} * threads_->size()), 2, 64);
}

SsSurvey CpuTree::survey(const SsPhase* bodies) {
    std::vector<SsVoter> voters(groups_.size());
    std::ranges::transform(groups_, voters.begin(),
                           [&](const SsGroup& group) { return ss_voter(&group, view_.cells); });
    return survey_of(*threads_, settings_, frame_, voters, view_.order, bodies);
}

void CpuTree::sum_neighbours() {
    const std::size_t count = points_.size();
    const NeighbourTask task = {points_.data(),
                                view_of(settings_.classes),
                                frame_.per_kpc,
                                {near_.data(), &near_[count], &near_[2 * count]}};
    const auto sum = SS_SIMD_SELECT(simd_, sum_neighbours);
    threads_->for_ranges(groups_.size(), groups_per_task(), [&](std::size_t begin, std::size_t end, int) {
        sum(task, &groups_[begin], static_cast<int>(end - begin), lists_[begin / groups_per_task()].data());
    });
}

Interactions CpuTree::walk(double travel, SsVec3* accelerations) {
    struct alignas(64) Tally {
        Interactions work;
    };
    std::vector<Tally> tallies(threads_->size());
    const std::size_t grain = groups_per_task();
    const int places = ss_neighbour_places(view_.keys.count, static_cast<int>(groups_.size()));
    lists_.resize((groups_.size() + grain - 1) / grain);
    list_space_.resize(threads_->size());
    const WalkTask task = {&view_,
                           settings_.opening,
                           frame_,
                           view_of(settings_.classes),
                           ss_tree_length(travel, frame_.per_kpc),
                           accelerations,
                           places};
    const auto walk = SS_SIMD_SELECT(simd_, walk_groups);
    threads_->for_ranges(
        groups_.size(), groups_per_task(), [&](std::size_t begin, std::size_t end, int thread) {
            std::vector<ss_u32>& space = list_space_[thread];
            space.resize(std::max(space.size(), grain * places));
            walk(task, &groups_[begin], static_cast<int>(end - begin), space.data(), tallies[thread].work);
            std::size_t listed = 0;
            for (std::size_t i = begin; i < end; ++i) listed += groups_[i].neighbours;
            lists_[begin / grain] = std::vector(space.data(), space.data() + listed);
        });

    Interactions total;
    for (const Tally& tally : tallies) {
        total.judged += tally.work.judged;
        total.distant += tally.work.distant;
        total.cells += tally.work.cells;
        total.points += tally.work.points;
        total.neighbours += tally.work.neighbours;
    }
    return total;
}

}  // namespace starstream::nbody
