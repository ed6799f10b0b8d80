// The keys that order the bodies along a Morton curve.
//
// From the top, a key holds the body's softening class, the signs of x, y and z, and then the
// interleaved bits of |x|, |y| and |z| as a floating-point number: a 6-bit exponent in place of the
// leading zeros, and a mantissa. A body's place is so resolved to about 4e-6 of its own distance
// from the origin, however far away the others are.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_KEYS_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_KEYS_H

#include "nbody/gravity/formulas/records.h"

#define SS_SIGN_BITS 3
#define SS_EXPONENT_BITS 6
#define SS_MANTISSA_BITS 55  // less the class's bits
#define SS_AXIS_BITS 21      // that each coordinate gives

/// The exponent counts three for each octave of distance. Nearer than its first octave the keys
/// are evenly spaced, and beyond its last they are clamped.
#define SS_KEY_OCTAVES 21

/// More than the depth of any tree: 9 levels of class and signs, 63 of exponent, 55 of mantissa
/// and 24 of rank.
#define SS_MAX_DEPTH 160

typedef struct SsKeys {
    SS_GLOBAL const ss_u64* key;  ///< in rising order
    int count;
    int class_bits;
} SsKeys;

/// 21 bits, in every third place.
SS_FN ss_u64 ss_spread_bits(ss_u64 bits) {
    bits = (bits | bits << 32) & 0x001f00000000ffffUL;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffUL;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fUL;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3UL;
    return (bits | bits << 2) & 0x1249249249249249UL;
}

/// `first_octave` is a float's exponent field. No key is all ones, so the sort may add 1 to any.
SS_FN ss_u64 ss_key(const float* at, ss_u32 first_octave, ss_u32 softening_class, int class_bits) {
    const ss_u32 limit = ((first_octave + SS_KEY_OCTAVES) << 23) - (1U << 13);
    ss_u32 size[3];
    ss_u32 signs = 0;
    ss_u32 octave = first_octave;
    for (int a = 0; a < 3; ++a) {
        const ss_u32 bits = ss_float_bits(at[a]);
        signs |= bits >> 31 << (2 - a);
        size[a] = (bits & 0x7fffffffU) < limit ? bits & 0x7fffffffU : limit;
        octave = size[a] >> 23 > octave ? size[a] >> 23 : octave;
    }
    const float scale = ss_bits_float((2 * 127 + SS_AXIS_BITS - 1 - octave) << 23);
    ss_u32 steps[3];
    for (int a = 0; a < 3; ++a) steps[a] = (ss_u32)(int)(ss_bits_float(size[a]) * scale);
    const ss_u64 morton =
        ss_spread_bits(steps[0]) << 2 | ss_spread_bits(steps[1]) << 1 | ss_spread_bits(steps[2]);

    // As in IEEE 754, the mantissa's leading 1 carries into the exponent.
    const ss_u32 zeros = 2 - (steps[0] >> (SS_AXIS_BITS - 1)) - ((steps[0] | steps[1]) >> (SS_AXIS_BITS - 1));
    const ss_u32 top = (signs << SS_EXPONENT_BITS) + 3 * (octave - first_octave) + 2 - zeros;
    const ss_u64 place =
        ((ss_u64)top << SS_MANTISSA_BITS) + (morton << zeros >> (3 * SS_AXIS_BITS - 1 - SS_MANTISSA_BITS));
    return (ss_u64)softening_class << 1 << (63 - class_bits) | place >> class_bits;
}

SS_FN ss_u32 ss_class_of(SsKeys keys, int body) {
    return (ss_u32)(keys.key[body] >> 1 >> (63 - keys.class_bits));
}

/// Grows with the depth of the smallest node that holds two different bodies, and is below 255.
/// Equal keys go on with their ranks.
SS_FN int ss_shared_depth(SsKeys keys, int a, int b) {
    const ss_u64 first = keys.key[a];
    const ss_u64 second = keys.key[b];
    if (first == second) return 128 + ss_leading_zeros((ss_u64)(a ^ b));
    const int shared = ss_leading_zeros(first ^ second);
    const int exponent_start = keys.class_bits + SS_SIGN_BITS;
    if (shared >= exponent_start + SS_EXPONENT_BITS) return 64 + shared;
    if (shared < exponent_start) return shared;
    // The two share the leading zeros of the farther one.
    const ss_u64 farther = first > second ? first : second;
    return exponent_start + (int)(~farther << exponent_start >> (64 - SS_EXPONENT_BITS));
}

/// Whether the bodies from `first` to `last` are of more than one softening class.
SS_FN bool ss_mixes_classes(SsKeys keys, int first, int last) {
    return keys.class_bits > 0 && ss_class_of(keys, first) != ss_class_of(keys, last);
}

#endif
