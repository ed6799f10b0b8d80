// The external field's acceleration, for every back end. The parts take their kind as an argument of
// its own, so that the CPU can fix it outside a vectorised loop and still run these very formulas.
#ifndef STARSTREAM_NBODY_POTENTIALS_FIELD_H
#define STARSTREAM_NBODY_POTENTIALS_FIELD_H

#include "nbody/potentials/caustic.h"
#include "nbody/potentials/disks.h"
#include "nbody/potentials/field_constants.h"
#include "nbody/potentials/spheres.h"
#include "nbody/potentials/tabulated_disk.h"

SS_FN SsVec3 ss_add_disk(SsVec3 sum, ss_i64 kind, const SsDisk* disk, const SsFieldStep* step,
                         SS_GLOBAL const double* table, SsVec3 x) {
    switch (kind) {
        case SS_PART_MIYAMOTO_NAGAI:
            return ss_add_miyamoto_nagai(sum, disk, x);
        case SS_PART_FREEMAN:
            return ss_add_freeman(sum, disk, x);
        case SS_PART_DOUBLE_EXPONENTIAL:
        case SS_PART_SECH2_EXPONENTIAL:
            return ss_add_tabulated_disk(sum, disk, table, x);
        case SS_PART_BAR:
            return ss_add_bar(sum, disk, step, x);
        case SS_PART_EXPONENTIAL:
            return ss_add_multiple(sum, -ss_exponential_pull(disk->mass, disk->a, ss_nonzero_radius2(x)), x);
        default:
            return sum;
    }
}

/// Q x, for a logarithmic or triaxial halo.
SS_FN SsVec3 ss_halo_stretch(ss_i64 kind, const SsHalo* halo, SsVec3 x) {
    if (kind == SS_PART_LOGARITHMIC) return ss_vec3(x.x, x.y, halo->zz * x.z);
    return ss_vec3(ss_fma(halo->xx, x.x, halo->xy * x.y), ss_fma(halo->yy, x.y, halo->xy * x.x),
                   halo->zz * x.z);
}

SS_FN SsVec3 ss_add_halo(SsVec3 sum, ss_i64 kind, const SsHalo* halo, SsVec3 x) {
    switch (kind) {
        case SS_PART_LOGARITHMIC:
        case SS_PART_TRIAXIAL: {
            const SsVec3 stretched = ss_halo_stretch(kind, halo, x);
            return ss_add_multiple(sum, -halo->strength / ss_add_dot(halo->a2, stretched, x), stretched);
        }
        case SS_PART_HERNQUIST:
            return ss_add_multiple(sum, -ss_hernquist_pull(halo->strength, halo->a, ss_radius2(x)), x);
        case SS_PART_PLUMMER:
            return ss_add_multiple(sum, -ss_plummer_pull(halo->strength, ss_radius2(x) + halo->a2), x);
        case SS_PART_NFW:
            return ss_add_multiple(sum, -ss_nfw_pull(halo->strength, halo->a, ss_radius2(x)), x);
        case SS_PART_WILKINSON_EVANS:
            return ss_add_multiple(sum, -ss_wilkinson_evans_pull(halo->strength, halo->a2, ss_radius2(x)), x);
        case SS_PART_ALLEN_SANTILLAN:
            return ss_add_multiple(sum, -ss_allen_santillan_pull(halo, ss_radius2(x)), x);
        case SS_PART_NINKOVIC:
            return ss_add_multiple(sum, -ss_ninkovic_pull(halo, ss_radius2(x)), x);
        case SS_PART_CAUSTIC:
            return ss_add_caustic(sum, x);
        default:
            return sum;
    }
}

SS_FN SsVec3 ss_add_bulge(SsVec3 sum, ss_i64 kind, const SsBulge* bulge, SsVec3 x) {
    switch (kind) {
        case SS_PART_HERNQUIST:
            return ss_add_multiple(sum, -ss_hernquist_pull(bulge->mass, bulge->a, ss_radius2(x)), x);
        case SS_PART_PLUMMER:
            return ss_add_multiple(sum, -ss_plummer_pull(bulge->mass, ss_radius2(x) + bulge->a2), x);
        default:
            return sum;
    }
}

/// Adds the pull of the LMC, which is at `offset` from the body.
SS_FN SsVec3 ss_add_lmc(SsVec3 sum, ss_i64 kind, const SsLmc* lmc, SsVec3 offset) {
    switch (kind) {
        case SS_PART_PLUMMER:
            return ss_add_multiple(sum, ss_plummer_pull(lmc->mass, ss_add_dot(lmc->a2, offset, offset)),
                                   offset);
        case SS_PART_HERNQUIST:
            return ss_add_multiple(sum, ss_hernquist_pull(lmc->mass, lmc->a, ss_nonzero_radius2(offset)),
                                   offset);
        case SS_PART_CUT_HERNQUIST:
            return ss_add_multiple(sum, ss_cut_hernquist_pull(lmc, ss_nonzero_radius2(offset)), offset);
        default:
            return sum;
    }
}

/// The pull of the Galaxy and the LMC on a body at x, in kpc/Gyr^2. `table` is Field::table().
SS_FN SsVec3 ss_field_acceleration(const SsField* field, const SsFieldStep* step,
                                   SS_GLOBAL const double* table, SsVec3 x) {
    SsVec3 sum = ss_vec3(0.0, 0.0, 0.0);
    sum = ss_add_disk(sum, field->disk.kind, &field->disk, step, table, x);
    sum = ss_add_disk(sum, field->disk2.kind, &field->disk2, step, table, x);
    sum = ss_add_halo(sum, field->halo.kind, &field->halo, x);
    sum = ss_add_bulge(sum, field->bulge.kind, &field->bulge, x);
    return ss_add_lmc(sum, field->lmc.kind, &field->lmc, ss_subtract(step->lmc, x));
}

#endif
