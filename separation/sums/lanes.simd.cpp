#include "separation/sums/lanes.hpp"

namespace starstream::separation::SS_SIMD {
namespace {

/// Lanes are filled to a multiple of the widest vector, so that no loop has a scalar tail.
constexpr std::size_t vector_lanes = 8;
/// The stars and rows of one pass, which share each kernel weight. With so few stars, one row's divisions
/// overlap the next row's multiplications.
constexpr std::size_t pass_stars = 16;
constexpr std::size_t pass_rows = 6;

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

    template <int kind>
    [[gnu::always_inline]] void add(std::size_t lane, const SepDensity& density, double distance,
                                    double weight) {
        const SepLine line = {x[lane], dx[lane], y[lane], dy[lane], dz[lane]};
        sum[lane] = ss_fma(weight, sep_density(kind, &density, line, distance), sum[lane]);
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
        for (std::size_t lane = 0; lane < lanes; ++lane)
            lines.add<kind>(lane, density, shell.distance, shell.weight);
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) lines.sum[lane] *= mu.weight[lane] * nu.weight[lane];
    return add_by_halving(lines.sum, tile.lines);
}

/// One kernel point of each star of a pass.
struct alignas(64) Points {
    double distance[pass_stars], weight[pass_stars];
};

template <int kind>
void start_lines(Lines<pass_stars>& lines, const SepDensity density, const SepStar* stars) {
    for (std::size_t lane = 0; lane < pass_stars; ++lane)
        lines.start(lane, sep_line(kind, &density, stars[lane].direction));
}

template <int kind>
void add_points(Lines<pass_stars>& __restrict lines, const SepDensity density,
                const Points& __restrict points) {
    for (std::size_t lane = 0; lane < pass_stars; ++lane) {
        lines.add<kind>(lane, density, points.distance[lane], points.weight[lane]);
    }
}

void add_quadratic(Lines<pass_stars>& lines, const SepDensity& density, const Points& points,
                   const SepStar* stars, double offset) {
    for (std::size_t lane = 0; lane < pass_stars; ++lane) {
        const double value = sep_quadratic(&density, stars[lane].blur.magnitude + offset);
        lines.sum[lane] = ss_fma(points.weight[lane], value, lines.sum[lane]);
    }
}

void fill_pass(const StarBlock& block, std::size_t first_star, const Row* rows, std::size_t row_count) {
    const SepStar* const stars = block.stars + first_star;
    alignas(64) double distance[pass_stars];
    alignas(64) double sharpness[pass_stars];
    for (std::size_t lane = 0; lane < pass_stars; ++lane) {
        distance[lane] = stars[lane].blur.distance;
        sharpness[lane] = stars[lane].blur.sharpness;
    }
    Lines<pass_stars> lines[pass_rows];
    for (std::size_t row = 0; row < row_count; ++row) {
        for (double& sum : lines[row].sum) sum = 0;
#define START(kind) start_lines<kind>(lines[row], rows[row].density, stars)
        SEP_FOR_PLACE_KIND(rows[row].density.kind, START)
    }

    for (std::size_t j = 0; j < block.point_count; ++j) {
        const SepPoint point = block.points[j];
        Points points;
        for (std::size_t lane = 0; lane < pass_stars; ++lane)
            points.distance[lane] = distance[lane] * point.ratio;
        // Without spread, one weight serves all stars. Tested lane by lane, it would cost an exponential too.
        if (point.spread == 0.0) {
            const double shared = sep_point_weight(point, sharpness[0]);
            for (double& weight : points.weight) weight = shared;
        } else {
            for (std::size_t lane = 0; lane < pass_stars; ++lane)
                points.weight[lane] = sep_point_weight(point, sharpness[lane]);
        }
        for (std::size_t row = 0; row < row_count; ++row) {
            const SepDensity& density = rows[row].density;
#define ADD(kind) add_points<kind>(lines[row], density, points)
            SEP_FOR_PLACE_KIND(density.kind, ADD)
            if (density.kind == SEP_QUADRATIC)
                add_quadratic(lines[row], density, points, stars, point.offset);
        }
    }

    for (std::size_t row = 0; row < row_count; ++row) {
        double* const entries = block.table + rows[row].index * block.stride + first_star;
        for (std::size_t lane = 0; lane < pass_stars; ++lane)
            entries[lane] = lines[row].sum[lane] * stars[lane].blur.scale;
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
    for (std::size_t star = 0; star < block.count; star += pass_stars) {
        for (std::size_t row = 0; row < row_count; row += pass_rows) {
            fill_pass(block, star, rows + row, row_count - row < pass_rows ? row_count - row : pass_rows);
        }
    }
}

void sum_block(const StarBlock& block, const SepMixture& mixture, double* sums) {
    alignas(64) double totals[SEP_BLOCK] = {};
    alignas(64) double logs[SEP_BLOCK];
    for (int k = 0; k <= mixture.streams; ++k) {
        for (std::size_t lane = 0; lane < SEP_BLOCK; ++lane) {
            const double term = sep_term(&mixture, block.table + lane, block.stride, k);
            totals[lane] += term;
            logs[lane] = sep_component_log_likelihood(term, mixture.total_weight);
        }
        sums[k] = add_by_halving(logs, block.count);
    }
    for (std::size_t lane = 0; lane < SEP_BLOCK; ++lane)
        logs[lane] = sep_log_likelihood(totals[lane], mixture.total_weight);
    sums[mixture.streams + 1] = add_by_halving(logs, block.count);
}

}  // namespace starstream::separation::SS_SIMD
