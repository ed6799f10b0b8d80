// The external field's acceleration, for every back end. A kernel sees the field as two runs of doubles:
//
//     constants   the number of parts, an SsPart for each, and their tables     Field::constants()
//     motion      the frame's acceleration, and an SsPose for each placed part  FieldSchedule::after()
//
// Offsets count doubles from the start of their own run, so many fields may share one buffer.
#ifndef STARSTREAM_NBODY_POTENTIALS_FIELD_H
#define STARSTREAM_NBODY_POTENTIALS_FIELD_H

#include "nbody/potentials/kinds/caustic.h"
#include "nbody/potentials/kinds/disks.h"
#include "nbody/potentials/kinds/expansions.h"
#include "nbody/potentials/kinds/haloes.h"
#include "nbody/potentials/kinds/spheres.h"
#include "nbody/potentials/kinds/tabulated_disk.h"
#include "nbody/potentials/pose.h"

#define SS_CLOSED_CASE(name) \
    case ss_formula_##name:  \
        return ss_add_##name(sum, part, x);
#define SS_TABULATED_CASE(name) \
    case ss_formula_##name:     \
        return ss_add_##name(sum, part, table, x);

/// Adds a part's pull, in its own frame.
SS_FN SsVec3 ss_add_formula(SsVec3 sum, SsPartRef part, SsDoubles table, SsVec3 x) {
    switch ((int)part->formula) {
        SS_FORMULAS(SS_CLOSED_CASE, SS_TABULATED_CASE)
        default:
            return sum;
    }
}

SS_FN SsVec3 ss_add_part(SsVec3 sum, SsPartRef part, SsDoubles table, SsDoubles motion, SsVec3 x) {
    const bool turned = part->placement >= SS_TURNED;
    const SsPose pose = ss_pose(part, motion);
    const SsVec3 found =
        ss_add_formula(turned ? ss_vec3(0.0, 0.0, 0.0) : sum, part, table, ss_into_part(part, pose, x));
    return turned ? ss_add(sum, ss_out_of_part(part, pose, found)) : found;
}

/// The pull of all parts on a body at x, in kpc/Gyr^2, without the frame's acceleration.
SS_FN SsVec3 ss_field_acceleration(SsDoubles constants, SsDoubles motion, SsVec3 x) {
    const int count = (int)constants[0];
    SsPartRef parts = (SsPartRef)(constants + 1);
    SsVec3 sum = ss_vec3(0.0, 0.0, 0.0);
    for (int i = 0; i < count; ++i) sum = ss_add_part(sum, parts + i, constants + parts[i].table, motion, x);
    return sum;
}

#endif
