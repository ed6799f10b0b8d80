// Sizing batches and launches by time. No result depends on anything here.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "common/stopwatch.hpp"
#include "separation/model/densities.h"
#include "separation/model/grid.h"

namespace starstream::separation {

/// The rough time of one evaluation, where a stream's is 1. It is the unit of work below.
[[nodiscard]] inline double cost_of(const SepDensity& density) {
    switch (density.kind) {
        case SEP_NONE:
        case SEP_QUADRATIC:
            return 0;
        case SEP_STREAM:
            return 1;
        case SEP_BROKEN:
            return 3;
        case SEP_HALO:
            return 5;
        default:
            return 1.5;
    }
}

/// The work of `tiles` tiles of average size.
[[nodiscard]] inline double tiles_work(SepGridSize size, const SepDensity& density, std::size_t tiles) {
    const double points = static_cast<double>(size.shells) * size.mu * size.nu;
    return cost_of(density) * points * static_cast<double>(tiles) / static_cast<double>(sep_tile_count(size));
}

/// How fast a back end works. A timing can only be too long, by waits and other programs, so it keeps
/// the best.
class Throughput {
public:
    void record(double work, double seconds) { rate_ = std::max(rate_, work / std::max(seconds, 1e-6)); }

    /// How many pieces, each of `work`, fit in `seconds`: from 1 to `most`.
    [[nodiscard]] std::size_t pieces(double work, double seconds, std::uint64_t most) const {
        const double fitting = (rate_ > 0 ? rate_ : slow_rate) * seconds / work;
        return static_cast<std::size_t>(std::max(1.0, std::min(static_cast<double>(most), fitting)));
    }

    /// How many of an area's tiles, from `first` on, to sum at once.
    [[nodiscard]] std::size_t batch(SepGridSize size, const SepDensity& density, std::uint64_t first,
                                    double seconds) const {
        return pieces(tiles_work(size, density, 1), seconds,
                      std::min<std::uint64_t>(largest_batch, sep_tile_count(size) - first));
    }

    static constexpr std::size_t largest_batch = 1 << 18;

private:
    static constexpr double slow_rate = 2e8;  ///< before the first timing

    double rate_ = 0;
};

}  // namespace starstream::separation
