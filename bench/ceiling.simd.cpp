#include "bench/ceiling_loop.hpp"
#include "nbody/gravity/cpu/pack.hpp"
#include "nbody/gravity/formulas/pair.h"

namespace starstream::bench::SS_SIMD {

[[gnu::flatten]] float sum_pairs(const SsPoint* sources, int count) {
    using namespace nbody::SS_SIMD;
    using Real = FloatPack<2>;
    Real sum[3] = {0.0F, 0.0F, 0.0F};
    for (int at = 0; at < SS_GROUP_SIZE; at += 2 * lanes) {
        // Any numbers serve as targets, so the sources' own are read across.
        const auto row = [&](int k) {
            return Real::each([&](int i) { return load<Floats>(sources + at + 2 * k + i); });
        };
        const Real high[3] = {row(0), row(1), row(2)};
        const Real low[3] = {row(3), row(4), row(5)};
        for (int i = 0; i < count; ++i) ss_add_point(sum, sources + i, high, low, 0.01F, true);
    }
    const Real all = sum[0] + sum[1] + sum[2];
    return (all.part[0] + all.part[1])[0];
}

}  // namespace starstream::bench::SS_SIMD
