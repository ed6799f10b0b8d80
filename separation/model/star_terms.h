// A star's part in the likelihood, for the CPU and the GPUs.
//
// Each density is convolved with each star's magnitude kernel, point by point in order, into one row of
// a table. sums/star_rules.h chooses the points. The logarithms of SEP_BLOCK stars are added by halving,
// and the host adds the blocks.
#ifndef STARSTREAM_SEPARATION_MODEL_STAR_TERMS_H
#define STARSTREAM_SEPARATION_MODEL_STAR_TERMS_H

#include "separation/model/densities.h"

#define SEP_MAX_STREAMS 64

// The table's rows.
#define SEP_HALO_ROW 0
#define SEP_DISK_ROW 1
#define SEP_QUADRATIC_ROW 2
#define SEP_FIRST_STREAM_ROW 3

/// A point of the magnitude kernel, as far as it is the same for all stars.
typedef struct SepPoint {
    double ratio;   ///< of the true distance to the apparent one
    double offset;  ///< in magnitude
    double weight;
    double spread;  ///< offset^2 if the Gaussian's width depends on the star; else 0, and `weight` holds it
} SepPoint;

/// The rest of the kernel at one apparent distance.
typedef struct SepBlur {
    double distance, magnitude;
    double scale;      ///< of every point's weight
    double sharpness;  ///< log2(e) / 2 tau^2
} SepBlur;

typedef struct SepStar {
    SsVec3 direction;
    SepBlur blur;
} SepStar;

/// What turns the table into likelihoods.
typedef struct SepMixture {
    ss_i64 streams;
    double halo, disk;                   ///< their coefficients in the background
    double total_weight;                 ///< of all components
    double factor[SEP_MAX_STREAMS + 1];  ///< each component's weight over its integral
} SepMixture;

/// Computed anew for each use, which costs less than fetching it from a table of all stars.
SS_FN double sep_varying_weight(SepPoint point, double sharpness) {
    return point.weight * sep_decay(point.spread * sharpness);
}

SS_FN double sep_point_weight(SepPoint point, double sharpness) {
    return point.spread == 0.0 ? point.weight : sep_varying_weight(point, sharpness);
}

/// A star's line of sight, with its apparent distance as the unit of length.
SS_FN SepLine sep_star_line(int kind, const SepDensity* density, SsVec3 direction, double distance) {
    const SepLine line = sep_line(kind, density, direction);
    const SepLine scaled = {line.x, line.dx * distance, line.y, line.dy * distance, line.dz * distance};
    return scaled;
}

/// Adds a point to a star's sum. If the weight `varies`, it lacks the part `sharpening` of the star's
/// sharpness. A stream takes that into its own exponential.
SS_FN double sep_add_point(int kind, const SepDensity* density, SepLine line, double magnitude,
                           SepPoint point, bool varies, double sharpening, double sum) {
    if (kind == SEP_STREAM && varies) {
        const double squared = ss_fma(point.spread, sharpening, sep_squared(line, point.ratio));
        return ss_fma(point.weight, sep_profile(kind, density, squared, 0.0), sum);
    }
    const double value = kind == SEP_QUADRATIC ? sep_quadratic(density, magnitude + point.offset)
                                               : sep_density(kind, density, line, point.ratio);
    return ss_fma(varies ? sep_varying_weight(point, sharpening) : point.weight, value, sum);
}

/// Component k of a column of a table whose rows are `stride` apart. 0 is the background.
SS_FN double sep_component(double halo, double disk, const SS_GLOBAL double* column, ss_u64 stride, int k) {
    if (k > 0) return column[(SEP_FIRST_STREAM_ROW + k - 1) * stride];
    return halo * (column[SEP_HALO_ROW * stride] + column[SEP_QUADRATIC_ROW * stride]) +
           disk * column[SEP_DISK_ROW * stride];
}

/// A component's weight times its probability density at a star.
SS_FN double sep_term(const SepMixture* mixture, const SS_GLOBAL double* column, ss_u64 stride, int k) {
    return mixture->factor[k] * sep_component(mixture->halo, mixture->disk, column, stride, k);
}

/// A star's log10 likelihood, from the sum of its terms.
SS_FN double sep_log_likelihood(double terms, double total_weight) {
    return ss_log(terms / total_weight) * 0x1.bcb7b1526e50ep-2;
}

/// The same for one component alone, which has a floor.
SS_FN double sep_component_log_likelihood(double term, double total_weight) {
    const double value = sep_log_likelihood(term, total_weight);
    return ss_abs(term) < 1e-15 ? -241.0 : value;
}

#endif
