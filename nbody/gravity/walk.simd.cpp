// The CPU's walk. Lanes are cells while it judges them and sums the distant ones, and targets while
// it sums the near ones.
#include "nbody/gravity/cpu_kernels.hpp"
#include "nbody/gravity/expansion.h"
#include "nbody/gravity/pack.hpp"

namespace starstream::nbody::SS_SIMD {
namespace {

constexpr int round_up(int count) { return (count + lanes - 1) / lanes * lanes; }

/// Indices that wait to be summed. A list is emptied when full, which changes no bit.
struct List {
    static constexpr int full = 1024;
    int size = 0;
    ss_u32 entry[full + SS_BATCH_SIZE * SS_LEAF_SIZE + lanes];
};

/// The 16 words of up to 64 cells, one row for each word.
struct CellColumns {
    alignas(64) float word[16][64];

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
static_assert(sizeof(SsCell) == 64 && SS_BATCH_SIZE == 64 && SS_SLICES == 64);

/// One vector for each target of a group.
struct Columns {
    alignas(64) float axis[3][SS_GROUP_SIZE];
};

class Walker {
public:
    Walker(const WalkTask& task, Interactions& work) : task_(task), tree_(*task.tree), work_(work) {}

    void run(const SsGroup& group) {
        targets_ = static_cast<int>(group.count);
        load_targets(group);
        descend(group);
        while (stacked_ > 0) {
            judge_batch();
            if (points_.size >= List::full) sum_points();
            if (cells_.size >= List::full) sum_cells();
            if (distant_.size >= List::full) sum_distant(distant_.size / SS_SLICES * SS_SLICES);
        }
        sum_points();
        sum_cells();
        sum_distant(distant_.size);
        if (task_.accelerations != nullptr) finish(group);
    }

private:
    void load_targets(const SsGroup& group) {
        const ss_u32 last = group.first + group.count - 1;
        for (int i = 0; i < SS_GROUP_SIZE; ++i) {
            const ss_u32 body = group.first + i;
            points_.entry[i] = body < last ? body : last;
        }
        points_.size = targets_;
        for (int at = 0; at < targets_; at += lanes) {
            Floats high[4];
            Floats low[4];
            transpose(high, tree_.points, points_.entry + at, 0);
            transpose(low, tree_.points, points_.entry + at, 16);
            for (int a = 0; a < 3; ++a) {
                store(high_.axis[a] + at, high[a]);
                store(low_.axis[a] + at, low[a]);
                store(from_points_.axis[a] + at, Floats{});
                store(from_cells_.axis[a] + at, Floats{});
            }
        }
        for (auto& slices : terms_) {
            for (int at = 0; at < SS_SLICES; at += lanes) store(slices + at, Floats{});
        }
        if (task_.accelerations == nullptr) return;
        for (ss_u32 body = group.first; body <= last; ++body) {
            __builtin_prefetch(task_.accelerations + tree_.order[body], 1);
        }
    }

    void descend(const SsGroup& group) {
        const SsCell* cells = tree_.cells;
        viewer_ = ss_viewer(&group, cells + group.cell, task_.frame.eps2);
        float pull = ss_add_pull(0.0F, cells + group.cell, viewer_.origin, viewer_.eps2);
        int stacked = 0;
        for (ss_u32 pair = tree_.root_child;;) {
            const ss_u32 own = pair + static_cast<ss_u32>(group.first >= tree_.groups[pair + 1].first);
            stack_[stacked++] = own ^ 1U;
            pull = ss_add_pull(pull, cells + (own ^ 1U), viewer_.origin, viewer_.eps2);
            if (own == group.cell) break;
            pair = ss_link_index(cells[own].link);
        }
        stacked_ = stacked;
        viewer_.log_pull = ss_log(pull);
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
        const SsViewer viewer = viewer_;
        for (int i = 0; i < padded; ++i) {
            const SsCell cell = columns_[i];
            verdict[i] = ss_judge(&opening, &viewer, &cell, index[i], entry + i);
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

    /// Adds each entry of `list` to `Size` vectors of targets, starting with target `at`.
    template <int Size, typename Add>
    [[gnu::noinline, gnu::flatten]] void sum_block(const List& list, Columns& sums, int at, Add add) const {
        using Real = FloatPack<Size>;
        Real high[3];
        Real low[3];
        Real sum[3];
        for (int a = 0; a < 3; ++a) {
            high[a] = Real::each([&](int i) { return load<Floats>(high_.axis[a] + at + i * lanes); });
            low[a] = Real::each([&](int i) { return load<Floats>(low_.axis[a] + at + i * lanes); });
            sum[a] = Real::each([&](int i) { return load<Floats>(sums.axis[a] + at + i * lanes); });
        }
        for (int i = 0; i < list.size; ++i) add(sum, list.entry[i], high, low);
        for (int a = 0; a < 3; ++a) {
            for (int i = 0; i < Size; ++i) store(sums.axis[a] + at + i * lanes, sum[a].part[i]);
        }
    }

    template <typename Add>
    void sum_list(List& list, Columns& sums, Add add) {
        int left = task_.accelerations == nullptr ? 0 : round_up(targets_) / lanes;
        int at = 0;
        for (; left == 2 || left > 3; left -= 2, at += 2 * lanes) sum_block<2>(list, sums, at, add);
        if (left == 3) sum_block<3>(list, sums, at, add);
        if (left == 1) sum_block<1>(list, sums, at, add);
        list.size = 0;
    }

    void sum_points() {
        work_.points += std::int64_t{points_.size} * targets_;
        sum_list(points_, from_points_,
                 [points = tree_.points, cells = tree_.cells, eps2 = viewer_.eps2](auto* sum, ss_u32 entry,
                                                                                   auto* high, auto* low) {
                     ss_add_point(sum, ss_source(points, cells, entry), high, low, eps2);
                 });
    }

    void sum_cells() {
        work_.cells += std::int64_t{cells_.size} * targets_;
        sum_list(cells_, from_cells_,
                 [cells = tree_.cells, eps2 = viewer_.eps2](auto* sum, ss_u32 entry, auto* high, auto* low) {
                     ss_add_cell(sum, cells + entry, high, low, eps2);
                 });
    }

    /// Sums the first `count` distant cells: all of them, or a multiple of SS_SLICES.
    void sum_distant(int count) {
        work_.distant += count;
        store(distant_.entry + distant_.size, Words{} + tree_.empty_cell);
        const SsViewer viewer = viewer_;
        for (int first = 0; first < count && task_.accelerations != nullptr; first += SS_SLICES) {
            const int padded = count - first < SS_SLICES ? round_up(count - first) : SS_SLICES;
            for (int quad = 0; quad < 4; ++quad)
                columns_.fill(quad, tree_.cells, distant_.entry + first, padded);
            for (int slice = 0; slice < padded; ++slice) {
                const SsCell cell = columns_[slice];
                float term[SS_TERMS];
#pragma GCC unroll 19
                for (int k = 0; k < SS_TERMS; ++k) term[k] = terms_[k][slice];
                ss_add_distant(term, &cell, viewer.origin, viewer.eps2);
#pragma GCC unroll 19
                for (int k = 0; k < SS_TERMS; ++k) terms_[k][slice] = term[k];
            }
        }
        distant_.size -= count;
        for (int i = 0; i < distant_.size; ++i) distant_.entry[i] = distant_.entry[count + i];
    }

    void finish(const SsGroup& group) {
        float term[SS_TERMS];
        for (int k = 0; k < SS_TERMS; ++k) term[k] = ss_join_slices(terms_[k]);
        const SsViewer viewer = viewer_;
        const double unit = task_.frame.acceleration;
        alignas(64) double total[3][SS_GROUP_SIZE];
        const int padded = round_up(targets_);
        for (int i = 0; i < padded; ++i) {
            float offset[3];
            float distant[3];
            for (int a = 0; a < 3; ++a)
                offset[a] = ss_from(viewer.origin[a], high_.axis[a][i], low_.axis[a][i]);
            ss_evaluate_distant(distant, term, offset);
            for (int a = 0; a < 3; ++a) {
                total[a][i] = ss_total(distant[a], from_cells_.axis[a][i], from_points_.axis[a][i], unit);
            }
        }
        for (int i = 0; i < targets_; ++i) {
            task_.accelerations[tree_.order[group.first + i]] = {total[0][i], total[1][i], total[2][i]};
        }
    }

    Columns high_;
    Columns low_;
    Columns from_points_;
    Columns from_cells_;
    CellColumns columns_;
    alignas(64) float terms_[SS_TERMS][SS_SLICES];
    const WalkTask& task_;
    const TreeView& tree_;
    Interactions& work_;
    SsViewer viewer_;
    int targets_ = 0;
    int stacked_ = 0;
    ss_u32 stack_[SS_STACK_SIZE + lanes];
    List points_;
    List cells_;
    List distant_;
};

}  // namespace

void walk_groups(const WalkTask& task, int begin, int end, Interactions& work) {
    Walker walker(task, work);
    for (int cell = begin; cell < end; ++cell) {
        if (task.tree->groups[cell].count > 0) walker.run(task.tree->groups[cell]);
    }
}

}  // namespace starstream::nbody::SS_SIMD
