// Sums of points and cells over a group's targets, which are the lanes. For `.simd.cpp` files.
#pragma once

#include "nbody/gravity/cpu/pack.hpp"
#include "nbody/gravity/formulas/pair.h"

namespace starstream::nbody::SS_SIMD {

constexpr int round_up(int count) { return (count + lanes - 1) / lanes * lanes; }

/// One vector for each target of a group.
struct Columns {
    alignas(64) float axis[3][SS_GROUP_SIZE];

    void clear(int count) {
        for (auto& column : axis) {
            for (int at = 0; at < count; at += lanes) store(column + at, Floats{});
        }
    }
};

/// A group's bodies in their ss_near_form.
class Targets {
public:
    /// From the group's origin, whatever its form.
    Columns offsets;

    void load_group(const SsPoint* points, const SsGroup& group, const float* origin) {
        count_ = static_cast<int>(group.count);
        origin_ = Quad{origin[0], origin[1], origin[2], 0.0F};
        for (ss_u32 i = 0; i < SS_GROUP_SIZE; ++i) numbers_[i] = i < group.count ? i : group.count - 1;
        for (int at = 0; at < count_; at += lanes) {
            Floats high[4];
            Floats low[4];
            transpose(high, points + group.first, numbers_ + at, 0);
            transpose(low, points + group.first, numbers_ + at, 16);
            for (int a = 0; a < 3; ++a) {
                const Floats offset = ss_from(origin[a] - Floats{}, high[a], low[a]);
                store(offsets.axis[a] + at, offset);
                store(high_.axis[a] + at, group.compact != 0 ? offset : high[a]);
                store(low_.axis[a] + at, low[a]);
            }
        }
    }

    /// Moves a source to the group's origin, for a compact group. The mass rides in the fourth lane.
    SS_INLINE void stage(SsPoint* staged, const SsPoint& source) const {
        const auto low = load<Quad>(reinterpret_cast<const char*>(&source) + sizeof(Quad));
        store(staged, ss_from(origin_, load<Quad>(&source), Quad{low[0], low[1], low[2], 0.0F}));
    }

    /// Calls `add(sum, i, high, low, at)` for each i from `first` to `last` - 1, on the targets from `at` on.
    template <typename Add>
    void sum(int first, int last, Columns& sums, Add add) const {
        int left = round_up(count_) / lanes;
        int at = 0;
        for (; left == 2 || left > 3; left -= 2, at += 2 * lanes) sum_block<2>(first, last, sums, at, add);
        if (left == 3) sum_block<3>(first, last, sums, at, add);
        if (left == 1) sum_block<1>(first, last, sums, at, add);
    }

    /// Sets the lanes of target `own` to 0, in a pack of those from `at` on. Spare lanes repeat the last.
    template <int Size>
    [[nodiscard]] SS_INLINE FloatPack<Size> without(int own, FloatPack<Size> x, int at) const {
        return FloatPack<Size>::each([&](int i) {
            return load<Words>(numbers_ + at + i * lanes) == static_cast<ss_u32>(own) ? Floats{} : x.part[i];
        });
    }

private:
    /// For `Size` vectors of targets, starting with target `at`.
    template <int Size, typename Add>
    [[gnu::noinline, gnu::flatten]] void sum_block(int first, int last, Columns& sums, int at,
                                                   Add add) const {
        using Real = FloatPack<Size>;
        Real high[3];
        Real low[3];
        Real sum[3];
        for (int a = 0; a < 3; ++a) {
            high[a] = Real::each([&](int i) { return load<Floats>(high_.axis[a] + at + i * lanes); });
            low[a] = Real::each([&](int i) { return load<Floats>(low_.axis[a] + at + i * lanes); });
            sum[a] = Real::each([&](int i) { return load<Floats>(sums.axis[a] + at + i * lanes); });
        }
        for (int i = first; i < last; ++i) add(sum, i, high, low, at);
        for (int a = 0; a < 3; ++a) {
            for (int i = 0; i < Size; ++i) store(sums.axis[a] + at + i * lanes, sum[a].part[i]);
        }
    }

    Columns high_;
    Columns low_;
    alignas(64) ss_u32 numbers_[SS_GROUP_SIZE];
    Quad origin_;
    int count_ = 0;
};

}  // namespace starstream::nbody::SS_SIMD
