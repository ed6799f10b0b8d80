// The tree's unit of length, chosen from the positions alone at each step, so that single
// precision has the range for any input.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_FRAME_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_FRAME_H

#include "nbody/gravity/formulas/records.h"

/// The keys' first octave is this many below the bodies' typical distance from the origin.
#define SS_OCTAVES_INSIDE 4

typedef struct SsFrame {
    double per_kpc;       ///< a power of two
    double acceleration;  ///< the tree's unit, in kpc/Gyr^2
    float least_eps2;     ///< the smallest softening, in the tree's units
    ss_u32 first_octave;  ///< see ss_key
} SsFrame;

/// The binary exponent of the largest of |x|, |y|, |z| and `softening`, plus 127, within 0 to 254.
/// Its sum over all bodies, which 2^24 cannot overflow, gives their typical distance.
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

/// A squared softening in the tree's units. The lower bound keeps s^-4 finite, and acts only on a
/// softening that two floats cannot resolve.
SS_FN float ss_tree_eps2(double eps2, double per_kpc) {
    return ss_minf(ss_maxf((float)(eps2 * (per_kpc * per_kpc)), 0x1p-52F), 0x1p100F);
}

/// A length of 0 or more kpc in the tree's units, where its square is 0 or a normal float.
SS_FN float ss_tree_length(double kpc, double per_kpc) {
    return kpc > 0 ? (float)ss_min(ss_max(kpc * per_kpc, 0x1p-50), 0x1p50) : 0.0F;
}

/// The unit of length is the geometric mean of the bodies' distances from the origin. It is lowered,
/// by up to 2^18, where the softening would otherwise fall below ss_tree_eps2's bound of 2^-26 units.
SS_FN SsFrame ss_frame(ss_u32 magnitude_sum, ss_u32 count, double least_eps2, double mass_unit) {
    const int typical = (int)(magnitude_sum / count) - 127;
    const int softening = (int)((ss_double_bits(least_eps2) >> 52) + 1) / 2 - 1024 / 2;  // about log2 eps
    const int unit = typical - ss_clamp_int(typical - softening - 26, 0, 18);
    SsFrame frame;
    frame.per_kpc = ss_bits_double((ss_u64)(1023 - unit) << 52);
    frame.acceleration = mass_unit * (frame.per_kpc * frame.per_kpc);
    frame.least_eps2 = ss_tree_eps2(least_eps2, frame.per_kpc);
    frame.first_octave = (ss_u32)(127 + typical - unit - SS_OCTAVES_INSIDE);
    return frame;
}

/// Also turns NaN into a number, so that a broken state cannot derail the tree.
SS_FN float ss_clamp(float x, float limit) { return ss_minf(ss_maxf(x, -limit), limit); }

/// The two halves of a coordinate in kpc. The limit keeps squared distances finite.
SS_FN float ss_high_part(double x, double per_kpc) { return ss_clamp((float)(x * per_kpc), 0x1p50F); }
SS_FN float ss_low_part(double x, double per_kpc, float high) {
    return ss_clamp((float)(x * per_kpc - (double)high), 0x1p26F);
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
