// How many points a star's convolution needs, for the CPU and the GPUs. docs/quadrature.md has the method.
//
// The magnitude kernel has a kink at offset 0, so each side of it has Gauss rules of its own. Map a side's
// distances to [-1, 1]. If a function is analytic and at most M within the ellipse that has those foci and
// whose semi-axes add up to rho, then a rule of n points errs by at most
//
//     4 M (the side's weight) rho^-2n / (1 - 1/rho)
//
// (Trefethen 2008, SIAM Review 50, 67, theorem 4.5, whose proof holds for any positive measure).
// Every logarithm here has base 2.
#ifndef STARSTREAM_SEPARATION_SUMS_STAR_RULES_H
#define STARSTREAM_SEPARATION_SUMS_STAR_RULES_H

#include "separation/model/star_terms.h"

/// So many consecutive stars take the longest rule that any of them needs.
#define SEP_GROUP 32
/// Each side errs by at most 2^-SEP_RULE_BITS of the star's whole sum.
#define SEP_RULE_BITS 37.0
#define SEP_SIDES 2
#define SEP_ELLIPSES 3
#define SEP_RUNS 8
/// More points than any rule has.
#define SEP_ALL_POINTS 1000.0
/// The semi-major axis at rho = 2. No smaller ellipse is used, so 4 / (1 - 1/rho) is at most 2^3.
#define SEP_LEAST_MAJOR 1.25

typedef struct SepEllipse {
    double major, minor_squared;
    double points_per_bit;  ///< 1 / log rho^2
} SepEllipse;

/// The kernel's points on one side of offset 0.
typedef struct SepSide {
    double centre, radius;  ///< of their ratios
    double log_weight;      ///< of their total, for the widest kernel
    double margin;          ///< in bits: the bound's constant, and all that a narrower kernel can add
    SepEllipse ellipses[SEP_ELLIPSES];  ///< the largest comes last
    /// The table of points has the `count` plain ones from `first` on, and then the rules of 2, 4, ...
    /// `longest` points.
    ss_u32 first, count, longest;
    ss_u32 varies;  ///< whether the weights differ from star to star
} SepSide;

/// Some neighbouring points of the narrowest kernel: their total weight, and the moments of their ratios.
typedef struct SepRun {
    double log_weight, mean, mean_square;
} SepRun;

typedef struct SepRules {
    SepSide sides[SEP_SIDES];
    SepRun runs[SEP_RUNS];
    double sharpness;  ///< of the widest kernel, which the points' weights hold already
} SepRules;

/// A stretch of the table of points.
typedef struct SepRule {
    ss_u32 first, count;
} SepRule;

/// A stream's density along a star's line is 2^-(a t^2 + 2 b t + c) at the ratio t.
typedef struct SepParabola {
    double a, b, c;
    double vertex;
    double log_tolerance;  ///< of the error that each side may have
} SepParabola;

SS_FN SepParabola sep_parabola(const SepRules* rules, SepLine line) {
    const double a = ss_fma(line.dx, line.dx, line.dy * line.dy);
    const double b = ss_fma(line.x, line.dx, line.y * line.dy);
    const double c = ss_fma(line.x, line.x, line.y * line.y);
    // By Jensen's inequality, each run bounds the sum from below. sep_decay() ends at 2^-1021.
    double log_least = c + (SEP_RULE_BITS - 1021.0);
    for (int i = 0; i < SEP_RUNS; ++i) {
        const SepRun run = rules->runs[i];
        log_least =
            ss_max(ss_fma(-a, run.mean_square, ss_fma(b, -2.0 * run.mean, run.log_weight)), log_least);
    }
    // The expanded square of a very narrow stream is mostly rounding error.
    const double rounding = (a + c) * 0x1p-44;
    const SepParabola parabola = {a, b, c, -b / a, log_least - c - rounding - SEP_RULE_BITS};
    return parabola;
}

/// The points that a stream needs on one side: 0 if that side is negligible.
SS_FN double sep_stream_demand(const SepSide* side, SepParabola p) {
    // On [-1, 1] the exponent is curvature x^2 +- slope x + its value at the centre.
    const double curvature = p.a * (side->radius * side->radius);
    const double half_rate = ss_fma(p.a, side->centre, p.b);
    const double slope = ss_abs(half_rate) * (2.0 * side->radius);
    const double vertex = ss_abs(p.vertex - side->centre) * (1.0 / side->radius);
    const double excess = side->log_weight - ss_fma(half_rate + p.b, side->centre, p.c) - p.log_tolerance;

    double points = SEP_ALL_POINTS;
    for (int i = 0; i < SEP_ELLIPSES; ++i) {
        const SepEllipse ellipse = side->ellipses[i];
        // The density is largest where the cosine of the ellipse's eccentric angle is `peak`.
        const double stretch = 2.0 * ellipse.minor_squared + 1.0;
        const double peak = ss_min(vertex * (ellipse.major / stretch), 1.0);
        const double growth = ss_fma(peak, ss_fma(curvature * -stretch, peak, slope * ellipse.major),
                                     ss_fma(curvature, ellipse.minor_squared, excess + side->margin));
        points = ss_min(growth * ellipse.points_per_bit, points);
    }
    const double peak = ss_min(vertex, 1.0);
    return ss_fma(peak, ss_fma(-curvature, peak, slope), excess) <= 0.0 ? 0.0 : points;
}

/// A halo is singular at the two complex distances where m = 0. This is the eccentricity of the ellipse
/// through them, whose foci are the side's ends.
SS_FN double sep_halo_demand(const SepSide* side, SepLine line) {
    const double length = 2.0 * side->radius * ss_sqrt(ss_fma(line.dx, line.dx, line.dy * line.dy));
    const double first = ss_sqrt(sep_squared(line, side->centre - side->radius));
    const double last = ss_sqrt(sep_squared(line, side->centre + side->radius));
    return ss_min(length / (first + last), 1.0);
}

/// The points that a halo of that eccentricity needs.
SS_FN double sep_halo_points(const SepSide* side, const SepDensity* density, double eccentricity) {
    const double major = ss_min(0.85 / eccentricity, side->ellipses[SEP_ELLIPSES - 1].major);
    if (major < SEP_LEAST_MAJOR) return SEP_ALL_POINTS;
    // Between the side and the ellipse, neither |m| nor |m + r0| changes by more than this factor.
    const double change = 1.4143 * (1.0 + major * eccentricity) / (1.0 - major * eccentricity);
    const double power = ss_abs(density->inner) + ss_abs(3.0 - density->inner + density->outer);
    const double rho = major + ss_sqrt(major * major - 1.0);
    return ((SEP_RULE_BITS + side->margin) / SEP_LOG2_E + power * ss_log(change)) / (2.0 * ss_log(rho));
}

/// What one star asks of a side's rule. It is never NaN, and a greater demand takes more points.
SS_FN double sep_demand(int kind, const SepRules* rules, int side, SepLine line) {
    if (kind == SEP_STREAM) return sep_stream_demand(&rules->sides[side], sep_parabola(rules, line));
    if (kind == SEP_HERNQUIST || kind == SEP_HALO) return sep_halo_demand(&rules->sides[side], line);
    return SEP_ALL_POINTS;
}

/// The rule for a group's greatest demand.
SS_FN SepRule sep_rule(int kind, const SepDensity* density, const SepSide* side, double demand) {
    const double points =
        kind == SEP_HERNQUIST || kind == SEP_HALO ? sep_halo_points(side, density, demand) : demand;
    SepRule rule = {side->first, side->count};
    if (points < side->longest) {
        const ss_u32 pairs = points > 0.0 ? (ss_u32)(0.5 * points) + 1 : 0;
        rule.first += side->count + pairs * (pairs - 1);
        rule.count = 2 * pairs;
    }
    return rule;
}

#endif
