// The kicks and the drift of the leapfrog. The half kick that ends one step and the one that begins
// the next use the same acceleration, so one pass over the bodies does both.
#ifndef STARSTREAM_NBODY_STEPPING_MOVE_H
#define STARSTREAM_NBODY_STEPPING_MOVE_H

#include "common/portable.h"

typedef struct SsMove {
    double timestep;  ///< Gyr
    int kicks;        ///< half kicks: 0, 1 or 2
    int drift;        ///< whether a drift follows them
} SsMove;

/// Whether gravity is computed after this move, which needs the bodies' sum of ss_magnitude.
SS_FN bool ss_precedes_gravity(const SsMove* move) { return move->drift || move->kicks == 0; }

/// One component of a velocity after one or two half kicks. Two round twice, as they do when the
/// run stops between them.
SS_FN double ss_kick(double velocity, double acceleration, double shift, double timestep, int kicks) {
    const double change = (acceleration + shift) * (0.5 * timestep);
    const double once = velocity + change;
    return kicks == 2 ? once + change : once;
}

SS_FN double ss_drift(double position, double velocity, double timestep) {
    return position + velocity * timestep;
}

#endif
