// The tree's unit of length, chosen from the positions alone at each step, so that single
// precision has the range for any input. Here the bodies' doubles become floats, and pulls doubles again.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_FRAME_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_FRAME_H

#include "nbody/gravity/formulas/grains.h"

#if !defined(SS_NO_DOUBLES)

/// The keys' first octave is this many below the bodies' typical distance from the origin.
#define SS_OCTAVES_INSIDE 4

/// A body between two windows, in kpc and kpc/Gyr.
typedef struct SS_ALIGNED SsPhase {
    SsVec3 position;
    SsVec3 velocity;
} SsPhase;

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

/// Also turns NaN into a number, so that a broken state cannot derail the tree.
SS_FN double ss_clamp(double x, double least, double most) { return ss_min(ss_max(x, least), most); }

/// A squared softening in the tree's units. The lower bound keeps m / s^3 finite, and acts only on a
/// softening that two floats cannot resolve.
SS_FN float ss_tree_eps2(double eps2, double per_kpc) {
    return (float)ss_clamp(eps2 * (per_kpc * per_kpc), 0x1p-52, SS_FARTHEST * SS_FARTHEST);
}

/// A length of 0 or more kpc in the tree's units, where its square is 0 or a normal float.
SS_FN float ss_tree_length(double kpc, double per_kpc) {
    return kpc > 0 ? (float)ss_clamp(kpc * per_kpc, SS_LENGTH_GRAIN, SS_FARTHEST) : 0.0F;
}

/// The unit of length is the geometric mean of the bodies' distances from the origin, but at least 2^16
/// softening lengths, which leaves the most range to escapers. It is lowered, by up to 2^18, where the
/// softening would otherwise fall below ss_tree_eps2's bound of 2^-26 units.
SS_FN SsFrame ss_frame(ss_u32 magnitude_sum, ss_u32 count, double least_eps2, double mass_unit) {
    const int typical = (int)(magnitude_sum / count) - 127;
    const int softening = (int)((ss_double_bits(least_eps2) >> 52) + 1) / 2 - 1024 / 2;  // about log2 eps
    const int spread = typical - softening;
    const int unit = typical + ss_clamp_int(16 - spread, 0, 16) - ss_clamp_int(spread - 26, 0, 18);
    SsFrame frame;
    frame.per_kpc = ss_bits_double((ss_u64)(1023 - unit) << 52);
    frame.acceleration = mass_unit * (frame.per_kpc * frame.per_kpc);
    frame.least_eps2 = ss_tree_eps2(least_eps2, frame.per_kpc);
    frame.first_octave = (ss_u32)(127 + typical - unit - SS_OCTAVES_INSIDE);
    return frame;
}

/// A coordinate in the tree's units, with the grain of lengths.
SS_FN double ss_tree_coordinate(double kpc, double per_kpc) {
    const double bias = 0x1p53 * SS_LENGTH_GRAIN;
    return (ss_clamp(kpc * per_kpc, -SS_FARTHEST, SS_FARTHEST) + bias) - bias;
}

SS_FN float ss_low_part(double x) { return (float)(x - (double)(float)x); }

SS_FN SsPoint ss_body_point(double x, double y, double z, float mass, double per_kpc) {
    x = ss_tree_coordinate(x, per_kpc);
    y = ss_tree_coordinate(y, per_kpc);
    z = ss_tree_coordinate(z, per_kpc);
    const SsPoint point = {
        {(float)x, (float)y, (float)z}, mass, {ss_low_part(x), ss_low_part(y), ss_low_part(z)}, 0.0F};
    return point;
}

/// A pull in kpc/Gyr^2. Adding zero makes the sign of a zero independent of how a back end pads its lists.
SS_FN double ss_acceleration(float pull, double unit) { return (double)(pull + 0.0F) * unit; }

#endif

#endif
