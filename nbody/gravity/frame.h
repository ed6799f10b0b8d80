// The tree's unit of length and its root cube, chosen from the positions alone at each step, so
// that single precision has the range for any input.
#ifndef STARSTREAM_NBODY_GRAVITY_FRAME_H
#define STARSTREAM_NBODY_GRAVITY_FRAME_H

#include "nbody/gravity/records.h"

#define SS_KEY_BITS 21  // for each axis

/// The root's half side is at most 2^this typical distances. Keys beyond it are clamped, so a few
/// distant bodies cannot take the keys' resolution from the rest.
#define SS_ROOT_LIMIT 11

/// The largest and the sum of ss_magnitude over all bodies. 2^24 bodies cannot overflow the sum.
typedef struct SsCensus {
    ss_u32 largest;
    ss_u32 sum;
} SsCensus;

typedef struct SsFrame {
    double per_kpc;       ///< a power of two
    double acceleration;  ///< the tree's unit, in kpc/Gyr^2
    float eps2;           ///< the softening, in the tree's units
    float key_scale;      ///< key steps in a unit of length
} SsFrame;

/// The binary exponent of the largest of |x|, |y|, |z| and `softening`, plus 127, within 0 to 254.
SS_FN ss_u32 ss_magnitude(double x, double y, double z, double softening) {
    const double values[4] = {x, y, z, softening};
    ss_u32 largest = 1023 - 127;
    for (int i = 0; i < 4; ++i) {
        const ss_u32 exponent = (ss_u32)(ss_double_bits(values[i]) >> 52) & 0x7ffU;
        largest = exponent > largest ? exponent : largest;
    }
    return (largest < 1023 + 127 ? largest : 1023 + 127) - (1023 - 127);
}

SS_FN int ss_clamp_int(int x, int least, int most) { return x < least ? least : x > most ? most : x; }

/// The unit of length is the geometric mean of the bodies' distances from the origin, or up to
/// 2^18 times less where the softening would otherwise be out of range.
SS_FN SsFrame ss_frame(SsCensus census, ss_u32 count, double eps2, double mass_unit) {
    const int typical = (int)(census.sum / count) - 127;
    const int softening = (int)((ss_double_bits(eps2) >> 52) + 1) / 2 - 512;
    const int unit = typical - ss_clamp_int(typical - softening - 26, 0, 18);
    const int root = ss_clamp_int((int)census.largest - 127 + 1, typical, typical + SS_ROOT_LIMIT);
    SsFrame frame;
    frame.per_kpc = ss_bits_double((ss_u64)(1023 - unit) << 52);
    const double per_kpc2 = frame.per_kpc * frame.per_kpc;
    frame.acceleration = mass_unit * per_kpc2;
    // The lower bound keeps s^-4 finite. It acts only on a softening that two floats cannot resolve.
    frame.eps2 = ss_minf(ss_maxf((float)(eps2 * per_kpc2), 0x1p-52F), 0x1p100F);
    frame.key_scale = ss_bits_float((ss_u32)(127 + SS_KEY_BITS - 1 + unit - root) << 23);
    return frame;
}

/// Also turns NaN into a number, so that a broken state cannot derail the tree.
SS_FN float ss_clamp(float x, float limit) { return ss_minf(ss_maxf(x, -limit), limit); }

/// The two halves of a coordinate in kpc. The limit keeps squared distances finite.
SS_FN float ss_high_part(double x, double per_kpc) { return ss_clamp((float)(x * per_kpc), 0x1p50F); }
SS_FN float ss_low_part(double x, double per_kpc, float high) {
    return ss_clamp((float)(x * per_kpc - (double)high), 0x1p26F);
}

/// One axis's bits of a Morton key, in every third place.
SS_FN ss_u64 ss_key_axis(float high, float key_scale) {
    const float middle = (float)(1 << (SS_KEY_BITS - 1));
    ss_u64 bits = (ss_u32)(int)(ss_clamp(high * key_scale, middle - 1.0F) + middle);
    bits = (bits | bits << 32) & 0x001f00000000ffffUL;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffUL;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fUL;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3UL;
    return (bits | bits << 2) & 0x1249249249249249UL;
}

SS_FN ss_u64 ss_key(float x, float y, float z, float key_scale) {
    return ss_key_axis(x, key_scale) << 2 | ss_key_axis(y, key_scale) << 1 | ss_key_axis(z, key_scale);
}

SS_FN SsPoint ss_body_point(double x, double y, double z, float mass, double per_kpc) {
    const float high_x = ss_high_part(x, per_kpc);
    const float high_y = ss_high_part(y, per_kpc);
    const float high_z = ss_high_part(z, per_kpc);
    const SsPoint point = {
        {high_x, high_y, high_z},
        mass,
        {ss_low_part(x, per_kpc, high_x), ss_low_part(y, per_kpc, high_y), ss_low_part(z, per_kpc, high_z)},
        0.0F};
    return point;
}

/// One component of a body's acceleration, in kpc/Gyr^2, from its three lists. Adding zero makes
/// the sign of a zero independent of how a back end pads them.
SS_FN double ss_total(float distant, float cells, float points, double unit) {
    return (double)(((distant + cells) + points) + 0.0F) * unit;
}

#endif
