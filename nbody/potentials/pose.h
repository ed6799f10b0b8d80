// Where the parts are at one moment, and the way into a part's own frame and out of it.
#ifndef STARSTREAM_NBODY_POTENTIALS_POSE_H
#define STARSTREAM_NBODY_POTENTIALS_POSE_H

#include "nbody/potentials/kinds/geometry.h"

/// What every body gains, in kpc/Gyr^2, because the frame stays on the Galactic centre.
SS_FN SsVec3 ss_frame_acceleration(SsDoubles motion) { return ss_vec3(motion[0], motion[1], motion[2]); }

typedef struct SsPose {
    SsVec3 centre;
    double cosine, sine;  ///< of the angle by which the part has turned about z
} SsPose;

SS_FN SsPose ss_pose(SsPartRef part, SsDoubles motion) {
    SsPose pose = {{0.0, 0.0, 0.0}, 1.0, 0.0};
    if (part->placement != SS_CENTRED) {
        SsDoubles own = motion + part->motion;
        pose.centre = ss_vec3(own[0], own[1], own[2]);
        pose.cosine = own[3];
        pose.sine = own[4];
    }
    return pose;
}

/// A position in the part's own frame.
SS_FN SsVec3 ss_into_part(SsPartRef part, SsPose pose, SsVec3 x) {
    if (part->placement >= SS_SHIFTED) x = ss_subtract(x, pose.centre);
    if (part->placement >= SS_TURNED) x = ss_turn(x, pose.cosine, -pose.sine);
    if (part->placement < SS_TILTED) return x;
    return ss_vec3(ss_dot(part->axes[0], x), ss_dot(part->axes[1], x), ss_dot(part->axes[2], x));
}

/// An acceleration of a turned or tilted part, in the Galaxy's frame.
SS_FN SsVec3 ss_out_of_part(SsPartRef part, SsPose pose, SsVec3 g) {
    if (part->placement == SS_TILTED) {
        g = ss_add_multiple(ss_add_multiple(ss_scale(part->axes[0], g.x), g.y, part->axes[1]), g.z,
                            part->axes[2]);
    }
    return ss_turn(g, pose.cosine, pose.sine);
}

#endif
