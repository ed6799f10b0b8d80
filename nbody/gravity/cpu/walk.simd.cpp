// The CPU's walk. Lanes are cells while it judges them and sums the distant ones, and targets while
// it sums the near ones.
#include <type_traits>

#include "nbody/gravity/cpu/kernels.hpp"
#include "nbody/gravity/cpu/near_sums.hpp"
#include "nbody/gravity/formulas/expansion.h"

namespace starstream::nbody::SS_SIMD {
namespace {

/// Indices that wait to be summed. A list is emptied when full, which changes no bit.
struct List {
    static constexpr int full = 1024;
    static constexpr int capacity = full + SS_BATCH_SIZE * SS_LEAF_SIZE + lanes;
    int size = 0;
    ss_u32 entry[capacity];
};

/// The 16 words of a batch of cells, one row for each word.
struct CellColumns {
    alignas(64) float word[16][SS_BATCH_SIZE];

    void fill(int quad, const SsCell* cells, const ss_u32* index, int count) {
        for (int at = 0; at < count; at += lanes) {
            Floats rows[4];
            transpose(rows, cells, index + at, 16 * quad);
            for (int i = 0; i < 4; ++i) store(&word[4 * quad + i][at], rows[i]);
        }
    }

    /// Only the members of filled quads may be used.
    [[nodiscard]] SS_INLINE SsCell operator[](int i) const {
        return {{{word[0][i], word[1][i], word[2][i]},
                 word[3][i],
                 {word[4][i], word[5][i], word[6][i]},
                 word[7][i]},
                word[8][i],
                ::ss_float_bits(word[9][i]),
                {word[10][i], word[11][i], word[12][i], word[13][i], word[14][i], word[15][i]}};
    }
};
static_assert(sizeof(SsCell) == 16 * sizeof(float) && SS_SLICES == SS_BATCH_SIZE);

/// Inlined, it would be vectorised across the terms, with one load for each lane.
[[gnu::noinline]] float join(float* slices) { return ss_join_slices(slices); }

class Walker {
public:
    Walker(const WalkTask& task, Interactions& work) : task_(task), tree_(*task.tree), work_(work) {
        path_[0] = {0, 0, static_cast<ss_u32>(tree_.keys.count)};
    }

    void run(SsGroup& group, ss_u32* list) {
        list_ = list;
        group_ = &group;
        count_ = static_cast<int>(group.count);
        targets_ = ss_targets(&group, tree_.cells, task_.travel);
        group.compact = static_cast<ss_u32>(ss_is_compact(&task_.opening, &targets_, task_.frame.least_eps2));
        group.neighbours = 0;
        load_targets(group);

        float pull = stack_own_class(group);
        for (int turn = 1; turn < task_.softening.classes; ++turn)
            pull =
                ss_add_class_pull(pull, tree_.cells, tree_.class_roots[face_class(group, turn)], &targets_);
        targets_.log_pull = ss_log_pull(pull, &targets_);

        face_class(group, 0);
        empty_stack();
        for (int turn = 1; turn < task_.softening.classes; ++turn) {
            stack_other_class(tree_.class_roots[face_class(group, turn)]);
            empty_stack();
        }
        finish(group);
        work_.neighbours += std::int64_t{group.neighbours} * count_;
    }

private:
    struct Ancestor {
        ss_u32 cell;
        ss_u32 first;
        ss_u32 count;
    };

    /// Turns to the sources of the class that is `turn` places after the group's own.
    ss_u32 face_class(const SsGroup& group, int turn) {
        const SofteningView& softening = task_.softening;
        source_class_ = ss_source_class(group.softening_class, turn, softening.classes);
        targets_.eps2 = ss_tree_eps2(
            softening.eps2[group.softening_class * softening.classes + source_class_], task_.frame.per_kpc);
        return source_class_;
    }

    void empty_stack() {
        while (stacked_ > 0) {
            judge_batch();
            if (points_.size >= List::full) sum_points();
            if (cells_.size >= List::full) sum_cells();
            if (distant_.size >= List::full) sum_distant(distant_.size / SS_SLICES * SS_SLICES);
        }
        sum_points();
        sum_cells();
        sum_distant(distant_.size);
    }

    void load_targets(const SsGroup& group) {
        for (int i = 0; i < SS_GROUP_SIZE; ++i) points_.entry[i] = group.first + i;
        points_.size = own_points_ = count_;
        bodies_.load_group(tree_.points, group, targets_.origin);
        from_points_.clear(count_);
        from_cells_.clear(count_);
        for (auto& slices : terms_) {
            for (int at = 0; at < SS_SLICES; at += lanes) store(slices + at, Floats{});
        }
    }

    /// Successive groups share most of their ancestors, so the last path is kept as far as it fits.
    void find_ancestors(const SsGroup& group) {
        const SsCell* cells = tree_.cells;
        int depth = depth_;
        while (depth > 0 && group.first - path_[depth].first >= path_[depth].count) --depth;
        for (; depth == 0 || path_[depth].cell != group.cell; ++depth) {
            const Ancestor& parent = path_[depth];
            const ss_u32 pair = depth == 0 ? tree_.root_child : ss_link_index(cells[parent.cell].link);
            const ss_u32 middle = tree_.boxes[pair + 1].first;
            path_[depth + 1] = group.first < middle
                                   ? Ancestor{pair, parent.first, middle - parent.first}
                                   : Ancestor{pair + 1, middle, parent.first + parent.count - middle};
        }
        depth_ = depth;
    }

    /// Stacks the cells that start the walk of the group's own class, and returns their pull.
    float stack_own_class(const SsGroup& group) {
        find_ancestors(group);
        const ss_u32 root = tree_.class_roots[face_class(group, 0)];
        int depth = 1;
        if (task_.softening.classes > 1) {
            while (path_[depth].cell != root) ++depth;
            ++depth;
        }
        const SsTargets targets = targets_;
        float pull = 0;
        int stacked = 0;
        for (; depth <= depth_; ++depth) {
            stack_[stacked] = path_[depth].cell ^ 1U;
            pull = ss_add_pull(pull, tree_.cells + stack_[stacked++], &targets);
        }
        stacked_ = stacked;
        return pull;
    }

    void stack_other_class(ss_u32 cell) {
        while (ss_surrounds(tree_.cells + cell, &targets_)) {
            cell = ss_nearer_child(tree_.cells, cell, &targets_);
            stack_[stacked_++] = cell ^ 1U;
        }
        stack_[stacked_++] = cell;
    }

    void judge_batch() {
        const int count = ss_batch_size(stacked_);
        const int padded = round_up(count);
        store(stack_ + stacked_, Words{} + tree_.empty_cell);
        stacked_ -= count;
        const ss_u32* index = stack_ + stacked_;
        work_.judged += count;

        columns_.fill(0, tree_.cells, index, count);
        columns_.fill(2, tree_.cells, index, count);
        alignas(64) ss_u32 verdict[SS_BATCH_SIZE];
        alignas(64) ss_u32 entry[SS_BATCH_SIZE];
        const SsOpening opening = task_.opening;
        const SsTargets targets = targets_;
        for (int i = 0; i < padded; ++i) {
            const SsCell cell = columns_[i];
            verdict[i] = ss_judge(&opening, &targets, &cell, index[i], entry + i);
        }

        ss_u32 opened[SS_BATCH_SIZE + lanes];
        ss_u32 links[SS_BATCH_SIZE + lanes];
        int opened_count = 0;
        int link_count = 0;
        int distant = distant_.size;
        int cells = cells_.size;
        for (int at = 0; at < count; at += lanes) {
            const auto verdicts = load<Words>(verdict + at);
            distant += compress(distant_.entry + distant, load<Words>(index + at), verdicts, SS_DISTANT);
            cells += compress(cells_.entry + cells, load<Words>(index + at), verdicts, SS_CELL);
            opened_count += compress(opened + opened_count, load<Words>(entry + at), verdicts, SS_OPEN);
            link_count += compress(links + link_count, load<Words>(entry + at), verdicts, SS_POINTS);
        }
        distant_.size = distant;
        cells_.size = cells;

        ss_u32* top = stack_ + stacked_;
        for (int i = 0; i < opened_count; ++i) {
            top[2 * i] = opened[i];
            top[2 * i + 1] = opened[i] + 1;
            __builtin_prefetch(tree_.cells + opened[i]);
            __builtin_prefetch(tree_.cells + opened[i] + 1);
        }
        stacked_ += 2 * opened_count;

        using Leaf [[gnu::vector_size(4 * SS_LEAF_SIZE)]] = ss_u32;
        int points = points_.size;
        for (int i = 0; i < link_count; ++i) {
            const Leaf sources = ss_link_index(links[i]) + Leaf{0, 1, 2, 3, 4, 5, 6, 7};
            __builtin_memcpy(points_.entry + points, &sources, sizeof sources);
            points += static_cast<int>(ss_link_count(links[i]));
        }
        points_.size = points;
    }

    /// Adds the marked bodies among the listed points to the group's own list.
    void list_neighbours() {
        ss_u32* entry = points_.entry;
        store(marks_ + points_.size, Words{});
        int found = 0;
        for (int at = 0; at < points_.size; at += lanes) {
            const auto entries = load<Words>(entry + at);
            found += compress(entry + found, entries, load<Words>(marks_ + at) | (entries & SS_CELL_FLAG), 1);
        }
        ss_u32* list = list_ + group_->neighbours;
        const int room = task_.neighbour_places - static_cast<int>(group_->neighbours);
        const int kept = found < room ? found : room;
        const ss_u32 source_class = source_class_;
        for (int i = 0; i < kept; ++i) list[i] = ss_labelled(entry[i], source_class);
        group_->neighbours += kept;
    }

    /// Marks the points that qualify as neighbours on the way.
    template <typename Source>
    void sum_points_from(Source source, auto compact) {
        const float eps2 = targets_.eps2;
        const float bound = ss_neighbour_bound(&task_.opening, &targets_);
        ss_u32* marks = marks_;
        for (int at = 0; at < points_.size; at += lanes) store(marks + at, Words{});
        bodies_.sum(0, own_points_, from_points_, [=, this](auto* sum, int i, auto* high, auto* low, int at) {
            marks[i] |= any_above(
                bodies_.without(i, ss_add_point(sum, source(i), high, low, eps2, compact), at), bound);
        });
        bodies_.sum(own_points_, points_.size, from_points_,
                    [=](auto* sum, int i, auto* high, auto* low, int) {
                        marks[i] |= any_above(ss_add_point(sum, source(i), high, low, eps2, compact), bound);
                    });
    }

    void sum_points() {
        const auto source = [points = tree_.points, cells = tree_.cells, this](int i) {
            return ss_source(points, cells, points_.entry[i]);
        };
        const int count = points_.size;
        if (group_->compact != 0) {
            for (int i = 0; i < count; ++i) bodies_.stage(staged_ + i, *source(i));
            sum_points_from([staged = staged_](int i) { return staged + i; }, std::true_type());
        } else {
            sum_points_from(source, std::false_type());
        }
        if (task_.travel > 0) list_neighbours();
        work_.points += std::int64_t{count} * count_;
        points_.size = own_points_ = 0;
    }

    void sum_cells() {
        const auto source = [cells = tree_.cells, this](int i) { return cells + cells_.entry[i]; };
        const float eps2 = targets_.eps2;
        const int count = cells_.size;
        if (group_->compact != 0) {
            for (int i = 0; i < count; ++i) bodies_.stage(staged_ + i, source(i)->point);
            bodies_.sum(0, count, from_cells_,
                        [eps2, source, this](auto* sum, int i, auto* high, auto* low, int) {
                            ss_add_cell(sum, staged_ + i, source(i), high, low, eps2, true);
                        });
        } else {
            bodies_.sum(0, count, from_cells_, [eps2, source](auto* sum, int i, auto* high, auto* low, int) {
                ss_add_cell(sum, &source(i)->point, source(i), high, low, eps2, false);
            });
        }
        work_.cells += std::int64_t{count} * count_;
        cells_.size = 0;
    }

    /// Sums the first `count` distant cells: all of them, or a multiple of SS_SLICES.
    void sum_distant(int count) {
        work_.distant += count;
        store(distant_.entry + distant_.size, Words{} + tree_.empty_cell);
        const SsTargets targets = targets_;
        for (int first = 0; first < count; first += SS_SLICES) {
            const int padded = count - first < SS_SLICES ? round_up(count - first) : SS_SLICES;
            for (int quad = 0; quad < 4; ++quad)
                columns_.fill(quad, tree_.cells, distant_.entry + first, padded);
            for (int slice = 0; slice < padded; ++slice) {
                const SsCell cell = columns_[slice];
                float term[SS_TERMS];
#pragma GCC unroll 19
                for (int k = 0; k < SS_TERMS; ++k) term[k] = terms_[k][slice];
                ss_add_distant(term, &cell, targets.origin, targets.extent2, targets.eps2);
#pragma GCC unroll 19
                for (int k = 0; k < SS_TERMS; ++k) terms_[k][slice] = term[k];
            }
        }
        distant_.size -= count;
        for (int i = 0; i < distant_.size; ++i) distant_.entry[i] = distant_.entry[count + i];
    }

    void finish(const SsGroup& group) {
        float term[SS_TERMS];
        for (int k = 0; k < SS_TERMS; ++k) term[k] = join(terms_[k]);
        const double unit = task_.frame.acceleration;
        const float extent2 = targets_.extent2;
        alignas(64) double total[3][SS_GROUP_SIZE];
        const auto& offsets = bodies_.offsets.axis;
        const int padded = round_up(count_);
        for (int i = 0; i < padded; ++i) {
            const float offset[3] = {offsets[0][i], offsets[1][i], offsets[2][i]};
            float distant[3];
            ss_evaluate_distant(distant, term, offset, extent2);
            for (int a = 0; a < 3; ++a) {
                total[a][i] = ss_acceleration(
                    ss_total(distant[a], from_cells_.axis[a][i], from_points_.axis[a][i]), unit);
            }
        }
        for (int i = 0; i < count_; ++i) {
            task_.accelerations[group.first + i] = {total[0][i], total[1][i], total[2][i]};
        }
    }

    Targets bodies_;
    Columns from_points_;
    Columns from_cells_;
    CellColumns columns_;
    alignas(64) float terms_[SS_TERMS][SS_SLICES];
    const WalkTask& task_;
    const TreeView& tree_;
    Interactions& work_;
    SsTargets targets_;
    SsGroup* group_ = nullptr;
    ss_u32* list_ = nullptr;  ///< of its neighbours
    ss_u32 source_class_ = 0;
    int depth_ = 0;
    Ancestor path_[SS_MAX_DEPTH];
    int count_ = 0;
    int stacked_ = 0;
    ss_u32 stack_[SS_STACK_SIZE + lanes];
    List points_;
    List cells_;
    List distant_;
    SsPoint staged_[List::capacity];
    ss_u32 marks_[List::capacity];
    int own_points_ = 0;  ///< the group's own bodies at the start of `points_`
};

}  // namespace

void walk_groups(const WalkTask& task, SsGroup* groups, int count, ss_u32* lists, Interactions& work) {
    Walker walker(task, work);
    for (int i = 0; i < count; lists += groups[i++].neighbours) walker.run(groups[i], lists);
}

}  // namespace starstream::nbody::SS_SIMD
