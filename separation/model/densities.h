// The model's densities along a line of sight, for the CPU and the GPUs. Lengths are kpc.
// Each rounding is part of the result: regrouping a formula changes the bits.
#ifndef STARSTREAM_SEPARATION_SUMS_DENSITIES_H
#define STARSTREAM_SEPARATION_SUMS_DENSITIES_H

#include "common/elementary.h"

/// The Sun is at (-SEP_SUN, 0, 0).
#define SEP_SUN 8.5
#define SEP_LOG2_E 0x1.71547652b82fep+0

// With m^2 = x^2 + y^2 + (z/q)^2 and R^2 = x^2 + y^2:
#define SEP_NONE 0
#define SEP_HERNQUIST 1  // 1 / (m (m + r0)^3)
#define SEP_HALO 2       // 1 / (m^inner (m + r0)^(3 - inner + outer))
#define SEP_BROKEN 3     // (8.5 / m)^inner within r0, and (8.5 / m)^outer beyond
#define SEP_DISK 4       // exp(-0.285714286 R - 1.428571429 |z|)
#define SEP_STREAM 5     // exp(-d^2 / 2 sigma^2) at a distance d from the axis
#define SEP_QUADRATIC 6  // a g^2 + b g + c: a function of magnitude, not of place

/// Fields that its kind does not use are 0.
typedef struct SepDensity {
    ss_i64 kind;
    double inverse_q, r0, inner, outer;
    /// Two directions across a stream's axis, and the Sun's offset from the axis along them. Their
    /// unit makes the density 2^-(x^2 + y^2).
    SsVec3 across_x, across_y;
    double sun_x, sun_y;
    double a, b, c;
} SepDensity;

/// At distance s along a line, m, R or d is the length of (x + s dx, y + s dy), and |z| is s dz.
/// Expanding the square would lose five digits for a narrow stream.
typedef struct SepLine {
    double x, dx, y, dy, dz;
} SepLine;

/// 2^-x for x >= 0, to 1e-15, and 0 from x = 1021 on. Nearly all of separation's time goes here: base
/// 2, one sign and a fitted polynomial take 15 operations where ss_exp() takes 21.
SS_FN double sep_decay(double x) {
    // Adding 1.5 * 2^52 rounds -x to an integer and leaves it in the low bits.
    const double shifted = 0x1.8p52 - x;
    const double r = x + (shifted - 0x1.8p52);
    // (2^-r - 1) / r, interpolated at ten Chebyshev nodes of [-1/2, 1/2]; two chains halve the latency.
    const double r2 = r * r;
    double even = ss_fma(0x1.e5e9f548e5725p-28, r2, 0x1.62bfe46117445p-20);
    double odd = ss_fma(-0x1.b6571de2f2351p-24, r2, -0x1.ffcb76789860fp-17);
    even = ss_fma(even, r2, 0x1.4309130378460p-13);
    odd = ss_fma(odd, r2, -0x1.5d87fe908f88ap-10);
    even = ss_fma(even, r2, 0x1.3b2ab6fba385fp-7);
    odd = ss_fma(odd, r2, -0x1.c6b08d7044119p-5);
    even = ss_fma(even, r2, 0x1.ebfbdff82c590p-3);
    odd = ss_fma(odd, r2, -0x1.62e42fefa39f7p-1);
    const double power = ss_fma(odd, r, ss_fma(even, r2, 1.0));
    const double value = ss_bits_double(ss_double_bits(power) + (ss_double_bits(shifted) << 52));
    return x < 1021.0 ? value : 0.0;
}

// `kind` repeats the density's own. A caller passes a constant, so that its loop holds one formula.

/// The line from the Sun along the unit vector `n`.
SS_FN SepLine sep_line(int kind, const SepDensity* density, SsVec3 n) {
    SepLine line = {-SEP_SUN, n.x, 0.0, n.y, ss_abs(n.z)};
    if (kind == SEP_STREAM) {
        line.x = density->sun_x;
        line.dx = ss_dot(n, density->across_x);
        line.y = density->sun_y;
        line.dy = ss_dot(n, density->across_y);
    } else if (kind != SEP_DISK) {
        const double z = n.z * density->inverse_q;
        line.dy = ss_sqrt(ss_fma(z, z, n.y * n.y));
    }
    return line;
}

/// The density where m^2, R^2 or d^2 is `squared` and |z| is `height`.
SS_FN double sep_profile(int kind, const SepDensity* density, double squared, double height) {
    if (kind == SEP_STREAM) return sep_decay(squared);
    if (kind == SEP_BROKEN) {
        const double inner = density->inner;
        const double outer = density->outer;
        const double power = squared < density->r0 * density->r0 ? inner : outer;
        return ss_exp(-0.5 * power * ss_log(squared * (1.0 / (SEP_SUN * SEP_SUN))));
    }
    const double radius = ss_sqrt(squared);
    if (kind == SEP_DISK) {
        return sep_decay(ss_fma(radius, 0.285714286 * SEP_LOG2_E, height * (1.428571429 * SEP_LOG2_E)));
    }
    const double shifted = radius + density->r0;
    if (kind == SEP_HERNQUIST) return 1.0 / ((radius * shifted) * (shifted * shifted));
    const double power = 3.0 - density->inner + density->outer;
    return ss_exp(-ss_fma(density->inner, ss_log(radius), power * ss_log(shifted)));
}

/// m^2, R^2 or d^2 at distance `s` along a line.
SS_FN double sep_squared(SepLine line, double s) {
    const double x = ss_fma(s, line.dx, line.x);
    const double y = ss_fma(s, line.dy, line.y);
    return ss_fma(x, x, y * y);
}

/// The density at distance `s` along a line.
SS_FN double sep_density(int kind, const SepDensity* density, SepLine line, double s) {
    return sep_profile(kind, density, sep_squared(line, s), s * line.dz);
}

SS_FN double sep_quadratic(const SepDensity* density, double magnitude) {
    return (density->a * magnitude + density->b) * magnitude + density->c;
}

/// Runs ACTION(constant) for a kind that is a function of place, and nothing for another.
#define SEP_FOR_PLACE_KIND(kind, ACTION) \
    switch (kind) {                      \
        case SEP_HERNQUIST:              \
            ACTION(SEP_HERNQUIST);       \
            break;                       \
        case SEP_HALO:                   \
            ACTION(SEP_HALO);            \
            break;                       \
        case SEP_BROKEN:                 \
            ACTION(SEP_BROKEN);          \
            break;                       \
        case SEP_DISK:                   \
            ACTION(SEP_DISK);            \
            break;                       \
        case SEP_STREAM:                 \
            ACTION(SEP_STREAM);          \
            break;                       \
        default:                         \
            break;                       \
    }

#endif
