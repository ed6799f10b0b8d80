#include "separation/sums/lanes.hpp"

namespace starstream::separation::SS_SIMD {
namespace {

/// Lanes are filled to a multiple of the widest vector, so that no loop has a scalar tail.
constexpr std::size_t vector_lanes = 8;

template <std::size_t size>
struct alignas(64) Lines {
    double x[size], dx[size], y[size], dy[size], dz[size];
    double sum[size];

    [[gnu::always_inline]] void start(std::size_t lane, SepLine line) {
        x[lane] = line.x;
        dx[lane] = line.dx;
        y[lane] = line.y;
        dy[lane] = line.dy;
        dz[lane] = line.dz;
        sum[lane] = 0;
    }

    [[nodiscard, gnu::always_inline]] SepLine get(std::size_t lane) const {
        return {x[lane], dx[lane], y[lane], dy[lane], dz[lane]};
    }
};

/// The sum of the first `count` of SEP_BLOCK values, which it overwrites.
double add_by_halving(double* values, std::size_t count) {
    for (std::size_t i = count; i < SEP_BLOCK; ++i) values[i] = 0;
#pragma GCC unroll 8
    for (std::size_t half = SEP_BLOCK / 2; half > 0; half /= 2) {
        for (std::size_t i = 0; i < half; ++i) values[i] += values[i + half];
    }
    return values[0];
}

struct alignas(64) Angles {
    double cos[SEP_BLOCK], sin[SEP_BLOCK], weight[SEP_BLOCK];

    void set(std::size_t lane, SepAngle angle) {
        cos[lane] = angle.cos;
        sin[lane] = angle.sin;
        weight[lane] = angle.weight;
    }
    [[nodiscard]] SepAngle get(std::size_t lane) const { return {cos[lane], sin[lane], weight[lane]}; }
};

// Densities are passed by value, so that the compiler knows that no store changes them.
template <int kind>
double tile_sum_of(const SepDensity density, const GridView& grid, SepTile tile) {
    const std::size_t lanes = (tile.lines + vector_lanes - 1) / vector_lanes * vector_lanes;
    Angles mu;
    Angles nu;
    std::size_t mu_index = tile.first_line / grid.size.nu;
    std::size_t nu_index = tile.first_line % grid.size.nu;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        mu.set(lane, grid.mu[mu_index]);
        nu.set(lane, grid.nu[nu_index]);
        if (lane + 1 < tile.lines && ++nu_index == grid.size.nu) {
            nu_index = 0;
            ++mu_index;
        }
    }

    Lines<SEP_BLOCK> lines;
    const SepFrame frame = grid.frame;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        lines.start(lane, sep_line(kind, &density, sep_direction(frame, mu.get(lane), nu.get(lane))));
    }
    for (std::size_t i = 0; i < tile.shells; ++i) {
        const SepShell shell = grid.shells[tile.first_shell + i];
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const double value = sep_density(kind, &density, lines.get(lane), shell.distance);
            lines.sum[lane] = ss_fma(shell.weight, value, lines.sum[lane]);
        }
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) lines.sum[lane] *= mu.weight[lane] * nu.weight[lane];
    return add_by_halving(lines.sum, tile.lines);
}

/// SEP_GROUP stars, one in each lane, and their part of the row that is being filled.
struct alignas(64) Group {
    double x[SEP_GROUP], y[SEP_GROUP], z[SEP_GROUP];
    double distance[SEP_GROUP], magnitude[SEP_GROUP], scale[SEP_GROUP], sharpening[SEP_GROUP];
    Lines<SEP_GROUP> lines;
    SepRule rules[SEP_SIDES];

    void load(const SepStar* __restrict stars, double least_sharpness) {
        for (std::size_t lane = 0; lane < SEP_GROUP; ++lane) {
            const SepStar& star = stars[lane];
            x[lane] = star.direction.x;
            y[lane] = star.direction.y;
            z[lane] = star.direction.z;
            distance[lane] = star.blur.distance;
            magnitude[lane] = star.blur.magnitude;
            scale[lane] = star.blur.scale;
            sharpening[lane] = star.blur.sharpness - least_sharpness;
        }
    }
};

/// The greatest of SEP_GROUP values, which it overwrites.
double greatest(double* values) {
#pragma GCC unroll 8
    for (std::size_t half = SEP_GROUP / 2; half > 0; half /= 2) {
        for (std::size_t i = 0; i < half; ++i) values[i] = ss_max(values[i], values[i + half]);
    }
    return values[0];
}

template <int kind>
void choose_rules(Group& __restrict group, const SepDensity density, const SepRules& __restrict rules) {
    for (std::size_t lane = 0; lane < SEP_GROUP; ++lane) {
        const SsVec3 direction = {group.x[lane], group.y[lane], group.z[lane]};
        group.lines.start(lane, sep_star_line(kind, &density, direction, group.distance[lane]));
    }
    alignas(64) double demands[SEP_SIDES][SEP_GROUP];
    for (std::size_t lane = 0; lane < SEP_GROUP; ++lane) {
        demands[0][lane] = sep_demand(kind, &rules, 0, group.lines.get(lane));
        demands[1][lane] = sep_demand(kind, &rules, 1, group.lines.get(lane));
    }
    for (int side = 0; side < SEP_SIDES; ++side)
        group.rules[side] = sep_rule(kind, &density, &rules.sides[side], greatest(demands[side]));
}

template <int kind, bool varies>
void add_points(Group& __restrict group, const SepDensity density, const SepPoint* __restrict points,
                SepRule rule) {
    Lines<SEP_GROUP>& lines = group.lines;
    for (std::size_t j = 0; j < rule.count; ++j) {
        const SepPoint point = points[rule.first + j];
        for (std::size_t lane = 0; lane < SEP_GROUP; ++lane) {
            lines.sum[lane] = sep_add_point(kind, &density, lines.get(lane), group.magnitude[lane], point,
                                            varies, group.sharpening[lane], lines.sum[lane]);
        }
    }
}

/// Every group chooses its rules before any sums, so that the processor knows the loops' lengths early.
template <int kind>
void convolve(Group* groups, std::size_t count, const SepDensity& density, const StarBlock& block) {
    for (std::size_t i = 0; i < count; ++i) choose_rules<kind>(groups[i], density, *block.rules);
    for (std::size_t i = 0; i < count; ++i) {
        for (int side = 0; side < SEP_SIDES; ++side) {
            if (block.rules->sides[side].varies != 0) {
                add_points<kind, true>(groups[i], density, block.points, groups[i].rules[side]);
            } else {
                add_points<kind, false>(groups[i], density, block.points, groups[i].rules[side]);
            }
        }
    }
}

}  // namespace

double tile_sum(const SepDensity& density, const GridView& grid, SepTile tile) {
    if (tile.lines == 0) return 0;
#define SUM(kind) return tile_sum_of<kind>(density, grid, tile)
    SEP_FOR_PLACE_KIND(density.kind, SUM)
    return 0;
}

void fill_block(const StarBlock& block, const Row* rows, std::size_t row_count) {
    Group groups[SEP_BLOCK / SEP_GROUP];
    const std::size_t count = (block.count + SEP_GROUP - 1) / SEP_GROUP;
    for (std::size_t i = 0; i < count; ++i)
        groups[i].load(block.stars + i * SEP_GROUP, block.rules->sharpness);
    for (std::size_t row = 0; row < row_count; ++row) {
        const SepDensity& density = rows[row].density;
#define CONVOLVE(kind) convolve<kind>(groups, count, density, block)
        SEP_FOR_PLACE_KIND(density.kind, CONVOLVE)
        if (density.kind == SEP_QUADRATIC) CONVOLVE(SEP_QUADRATIC);
        double* const entries = block.table + rows[row].index * block.stride;
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t lane = 0; lane < SEP_GROUP; ++lane) {
                const double sum = density.kind == SEP_NONE ? 0 : groups[i].lines.sum[lane];
                entries[i * SEP_GROUP + lane] = sum * groups[i].scale[lane];
            }
        }
    }
}

void sum_block(const StarBlock& block, const SepMixture& mixture, double* sums) {
    alignas(64) double totals[SEP_BLOCK] = {};
    alignas(64) double logs[SEP_BLOCK];
    for (int k = 0; k <= mixture.streams; ++k) {
        for (std::size_t lane = 0; lane < SEP_BLOCK; ++lane) {
            logs[lane] = sep_term(&mixture, block.table + lane, block.stride, k);
            totals[lane] += logs[lane];
        }
        // In a loop of their own, the logarithms do not hold up the table's loads.
        for (double& value : logs) value = sep_component_log_likelihood(value, mixture.total_weight);
        sums[k] = add_by_halving(logs, block.count);
    }
    for (std::size_t lane = 0; lane < SEP_BLOCK; ++lane)
        logs[lane] = sep_log_likelihood(totals[lane], mixture.total_weight);
    sums[mixture.streams + 1] = add_by_halving(logs, block.count);
}

}  // namespace starstream::separation::SS_SIMD
