// The leapfrog, with the tree's far pull as an impulse at each end of a window (r-RESPA: Tuckerman, Berne
// & Martyna 1992, J. Chem. Phys. 97, 1990). The neighbours and the external field kick at every step.
// A window of one step is the plain leapfrog. Each function is for one component of one body.
#ifndef STARSTREAM_NBODY_STEPPING_MOVE_H
#define STARSTREAM_NBODY_STEPPING_MOVE_H

#include "nbody/gravity/formulas/frame.h"

/// One pass over the bodies. It finishes the step that led here, and then either leaves or looks.
typedef struct SsMove {
    double timestep;  ///< Gyr
    int window;       ///< the steps of the window
    int taken;        ///< those that are behind the bodies
    int owed;         ///< if none is: the steps of the window before, or 0 if its last kick is done
    int leaves;   ///< whether the next step begins. If not, the bodies stay as they are, but for that kick.
    ss_u32 view;  ///< which of a GPU's views takes the bodies as they are seen, or SS_NO_VIEW
    ss_u32 spare;
} SsMove;

#define SS_NO_VIEW 0xffffffffU

/// The change of velocity in half a step. `frame` is the frame's acceleration.
SS_FN double ss_half_kick(const SsMove* move, double gravity, double field, double frame) {
    return ((gravity + field) + frame) * (0.5 * move->timestep);
}

// At a window's ends the far pull, which is the whole less the near, counts once for each step. The near
// and the whole are known at different times, so the closing kick has two parts.

SS_FN double ss_opening_gravity(const SsMove* move, double whole, double near) {
    return move->window * whole + (1 - move->window) * near;
}

SS_FN double ss_first_closing_kick(const SsMove* move, double near) {
    return ((1 - move->window) * near) * (0.5 * move->timestep);
}

SS_FN double ss_second_closing_gravity(const SsMove* move, double whole) { return move->owed * whole; }

SS_FN double ss_drift(const SsMove* move, double position, double velocity) {
    return position + velocity * move->timestep;
}

// Inside a window a body has had half of the far impulse at once. It is seen where it would be had that
// pull been steady.

SS_FN double ss_seen_position(const SsMove* move, double position, double far) {
    return position -
           far * ((0.5 * (move->taken * (move->window - move->taken))) * (move->timestep * move->timestep));
}

SS_FN double ss_seen_velocity(const SsMove* move, double velocity, double far) {
    return velocity - far * ((0.5 * move->window - move->taken) * move->timestep);
}

/// The neighbours' pull in kpc/Gyr^2. A window of one step has none.
SS_FN double ss_near_pull(const SsMove* move, float pull, double unit) {
    return move->window > 1 ? ss_acceleration(pull, unit) : 0.0;
}

#endif
