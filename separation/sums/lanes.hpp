// The CPU's vectorised loops. Each lane has one star or one line of sight, so no sum depends on the width.
#pragma once

#include <cstddef>

#include "common/simd.hpp"
#include "separation/model/grid.h"
#include "separation/sums/star_rules.h"

namespace starstream::separation {

struct GridView {
    SepFrame frame;
    const SepShell* shells;
    const SepAngle* mu;
    const SepAngle* nu;
    SepGridSize size;
};

/// A row of the table, and the density to fill it with.
struct Row {
    std::size_t index;
    SepDensity density;
};

/// SEP_BLOCK stars, and their columns of the table.
struct StarBlock {
    const SepStar* stars;
    std::size_t count;  ///< those that are no padding
    const SepRules* rules;
    const SepPoint* points;
    double* table;  ///< the first star's entry in the first row
    std::size_t stride;
};

SS_SIMD_DECLARE(double tile_sum(const SepDensity& density, const GridView& grid, SepTile tile))
SS_SIMD_DECLARE(void fill_block(const StarBlock& block, const Row* rows, std::size_t row_count))
/// Writes mixture.streams + 2 sums.
SS_SIMD_DECLARE(void sum_block(const StarBlock& block, const SepMixture& mixture, double* sums))

}  // namespace starstream::separation
