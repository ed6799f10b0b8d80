// The exponential and the logarithm for kernels, from exactly specified operations alone. Both are
// free of branches and tables, so a loop over them vectorises.
#ifndef STARSTREAM_COMMON_ELEMENTARY_H
#define STARSTREAM_COMMON_ELEMENTARY_H

#include "common/portable.h"

// ln 2 in two parts; the first has 32 significant bits, so its product with an exponent is exact.
#define SS_LN2_HIGH 0x1.62e42feep-1
#define SS_LN2_LOW 0x1.a39ef35793c76p-33
#define SS_INFINITY ss_bits_double((ss_u64)0x7ff << 52)
#define SS_NAN ss_bits_double((ss_u64)0xfff << 51)

/// e^x to about 1 ulp. It is 0 below x = -708, so never subnormal, and infinite above 709.
SS_FN double ss_exp(double x) {
    // Adding 1.5 * 2^52 rounds to an integer k and leaves k in the low bits.
    const double shifted = ss_fma(x, 0x1.71547652b82fep+0, 0x1.8p52);
    const double k = shifted - 0x1.8p52;
    const double r = ss_fma(k, -SS_LN2_LOW, ss_fma(k, -SS_LN2_HIGH, x));
    // Taylor's series; |r| <= ln(2)/2 leaves 4e-18 after the 13th power.
    double p = 1.0 / 6227020800.0;
    p = ss_fma(p, r, 1.0 / 479001600.0);
    p = ss_fma(p, r, 1.0 / 39916800.0);
    p = ss_fma(p, r, 1.0 / 3628800.0);
    p = ss_fma(p, r, 1.0 / 362880.0);
    p = ss_fma(p, r, 1.0 / 40320.0);
    p = ss_fma(p, r, 1.0 / 5040.0);
    p = ss_fma(p, r, 1.0 / 720.0);
    p = ss_fma(p, r, 1.0 / 120.0);
    p = ss_fma(p, r, 1.0 / 24.0);
    p = ss_fma(p, r, 1.0 / 6.0);
    p = ss_fma(p, r, 0.5);
    p = ss_fma(p, r, 1.0);
    p = ss_fma(p, r, 1.0);
    const double value = p * ss_bits_double((ss_double_bits(shifted) + 1023) << 52);
    return x < -708.0 ? 0.0 : (x > 709.0 ? SS_INFINITY : value);
}

/// ln x to about 1 ulp: minus infinity at 0, and NaN below it.
SS_FN double ss_log(double x) {
    const bool tiny = x < 0x1p-1000;
    // Split x into 2^k m with m in [sqrt(1/2), sqrt(2)).
    const ss_u64 bits = ss_double_bits(tiny ? x * 0x1p100 : x);
    const ss_u64 exponent = (bits + (ss_double_bits(1.0) - ss_double_bits(0x1.6a09e667f3bcdp-1))) >> 52;
    const double m = ss_bits_double(bits - ((exponent - 1023) << 52));
    const double biased = ss_bits_double(exponent | ss_double_bits(0x1p52)) - 0x1p52;
    const double k = biased - (tiny ? 1123.0 : 1023.0);
    // ln m = 2 artanh s with s = f / (2 + f). Since 2s = f - s f, the exact f carries most of it.
    const double f = m - 1.0;
    const double s = f / (m + 1.0);
    const double s2 = s * s;
    double p = 2.0 / 21.0;
    p = ss_fma(p, s2, 2.0 / 19.0);
    p = ss_fma(p, s2, 2.0 / 17.0);
    p = ss_fma(p, s2, 2.0 / 15.0);
    p = ss_fma(p, s2, 2.0 / 13.0);
    p = ss_fma(p, s2, 2.0 / 11.0);
    p = ss_fma(p, s2, 2.0 / 9.0);
    p = ss_fma(p, s2, 2.0 / 7.0);
    p = ss_fma(p, s2, 2.0 / 5.0);
    p = ss_fma(p, s2, 2.0 / 3.0);
    const double rest = ss_fma(s, ss_fma(p, s2, -f), k * SS_LN2_LOW);
    const double value = ss_fma(k, SS_LN2_HIGH, f + rest);
    const double outside = x == 0.0 ? -SS_INFINITY : SS_NAN;
    return x > 0.0 ? (x < SS_INFINITY ? value : x) : outside;
}

#endif
