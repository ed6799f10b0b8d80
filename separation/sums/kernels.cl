// The sums over stars and over tiles. A work-group is one block of stars or one tile, and `first`
// numbers the launch's first, so that a sum can be cut into launches of any size.
#include "cl_util/kernel_prelude.h"
#include "separation/model/grid.h"
#include "separation/sums/star_rules.h"

/// Adds the group's values by halving, and stores the sum.
SS_FN void store_group_sum(SS_LOCAL double* values, double value, SS_GLOBAL double* sum) {
    const ss_u32 lane = ss_local_id();
    values[lane] = value;
    for (ss_u32 span = SEP_BLOCK / 2; span > 0; span /= 2) {
        ss_barrier();
        if (lane < span) values[lane] += values[lane + span];
    }
    if (lane == 0) *sum = values[0];
}

SS_FN double star_demand(int kind, const SepDensity* density, SepStar star, const SepRules* rules, int side) {
    return sep_demand(kind, rules, side, sep_star_line(kind, density, star.direction, star.blur.distance));
}

/// The greatest of the demands of this work-item's SEP_GROUP stars.
SS_FN double group_demand(const SS_LOCAL double* demands) {
    const ss_u32 first = ss_local_id() / SEP_GROUP * SEP_GROUP;
    double demand = 0.0;
    for (ss_u32 i = 0; i < SEP_GROUP; ++i) demand = ss_max(demands[first + i], demand);
    return demand;
}

SS_FN double add_side(int kind, const SepDensity* density, SepStar star, const SepRules* rules, int side,
                      double demand, const SS_GLOBAL SepPoint* points, double sum) {
    const SepLine line = sep_star_line(kind, density, star.direction, star.blur.distance);
    const SepRule rule = sep_rule(kind, density, &rules->sides[side], demand);
    for (ss_u32 j = 0; j < rule.count; ++j) {
        sum = sep_add_point(kind, density, line, star.blur.magnitude, points[rule.first + j],
                            rules->sides[side].varies != 0, star.blur.sharpness - rules->sharpness, sum);
    }
    return sum;
}

SS_KERNEL(SEP_BLOCK)
fill_row(ss_u32 first, SepDensity density, const SS_GLOBAL SepStar* SS_RESTRICT stars, SepRules rules,
         const SS_GLOBAL SepPoint* SS_RESTRICT points, SS_GLOBAL double* SS_RESTRICT table,
         ss_u64 row_start) {
    SS_SHARED double demands[SEP_SIDES][SEP_BLOCK];
    const ss_u32 index = first * SEP_BLOCK + ss_global_id();
    const SepStar star = stars[index];
#pragma unroll
    for (int side = 0; side < SEP_SIDES; ++side) {
        double demand = SEP_ALL_POINTS;
#define DEMAND(kind) demand = star_demand(kind, &density, star, &rules, side)
        SEP_FOR_PLACE_KIND(density.kind, DEMAND)
        demands[side][ss_local_id()] = demand;
    }
    ss_barrier();
    double sum = 0.0;
#pragma unroll
    for (int side = 0; side < SEP_SIDES; ++side) {
        const double demand = group_demand(demands[side]);
#define ADD_SIDE(kind) sum = add_side(kind, &density, star, &rules, side, demand, points, sum)
        SEP_FOR_PLACE_KIND(density.kind, ADD_SIDE)
        if (density.kind == SEP_QUADRATIC) ADD_SIDE(SEP_QUADRATIC);
    }
    table[row_start + index] = sum * star.blur.scale;
}

/// Each block of stars has a group for each component alone, and then one for all.
SS_KERNEL(SEP_BLOCK)
sum_likelihoods(ss_u32 first, SepMixture mixture, const SS_GLOBAL double* SS_RESTRICT table, ss_u64 stride,
                ss_u32 star_count, SS_GLOBAL double* SS_RESTRICT sums) {
    SS_SHARED double values[SEP_BLOCK];
    const ss_u32 group = first + ss_group_id();
    const ss_u32 components = (ss_u32)mixture.streams + 1;
    const ss_u32 component = group % (components + 1);
    const ss_u32 index = group / (components + 1) * SEP_BLOCK + ss_local_id();
    double value = 0.0;
    if (component < components) {
        const double term = sep_term(&mixture, table + index, stride, (int)component);
        value = sep_component_log_likelihood(term, mixture.total_weight);
    } else {
        double terms = 0.0;
        for (int k = 0; k < (int)components; ++k) terms += sep_term(&mixture, table + index, stride, k);
        value = sep_log_likelihood(terms, mixture.total_weight);
    }
    store_group_sum(values, index < star_count ? value : 0.0, sums + group);
}

SS_FN double line_sum(int kind, const SepDensity* density, SsVec3 direction, const SS_GLOBAL SepShell* shells,
                      ss_u32 shell_count) {
    const SepLine line = sep_line(kind, density, direction);
    double sum = 0.0;
#pragma unroll 4
    for (ss_u32 i = 0; i < shell_count; ++i) {
        sum = ss_fma(shells[i].weight, sep_density(kind, density, line, shells[i].distance), sum);
    }
    return sum;
}

/// sums[i] is the sum of tile `first_tile` + i.
SS_KERNEL(SEP_BLOCK)
sum_tiles(ss_u32 first, SepDensity density, SepFrame frame, SepGridSize size, ss_u64 first_tile,
          const SS_GLOBAL SepShell* SS_RESTRICT shells, const SS_GLOBAL SepAngle* SS_RESTRICT mu_angles,
          const SS_GLOBAL SepAngle* SS_RESTRICT nu_angles, SS_GLOBAL double* SS_RESTRICT sums) {
    SS_SHARED double values[SEP_BLOCK];
    const ss_u32 group = first + ss_group_id();
    const SepTile tile = sep_tile(size, first_tile + group);
    double sum = 0.0;
    if (ss_local_id() < tile.lines) {
        const ss_u32 line = tile.first_line + ss_local_id();
        const SepAngle mu = mu_angles[line / size.nu];
        const SepAngle nu = nu_angles[line % size.nu];
        const SsVec3 direction = sep_direction(frame, mu, nu);
#define LINE_SUM(kind) sum = line_sum(kind, &density, direction, shells + tile.first_shell, tile.shells)
        SEP_FOR_PLACE_KIND(density.kind, LINE_SUM)
        sum *= mu.weight * nu.weight;
    }
    store_group_sum(values, sum, sums + group);
}
