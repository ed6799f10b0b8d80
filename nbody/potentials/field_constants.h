// The external field as its formulas read it. Every member has eight bytes, so the host and each
// device lay these structs out alike and a kernel can take them by value.
#ifndef STARSTREAM_NBODY_POTENTIALS_FIELD_CONSTANTS_H
#define STARSTREAM_NBODY_POTENTIALS_FIELD_CONSTANTS_H

#include "common/portable.h"

enum SsPartKind {
    SS_PART_NONE,
    SS_PART_HERNQUIST,
    SS_PART_PLUMMER,
    SS_PART_NFW,
    SS_PART_WILKINSON_EVANS,
    SS_PART_ALLEN_SANTILLAN,
    SS_PART_NINKOVIC,
    SS_PART_LOGARITHMIC,
    SS_PART_TRIAXIAL,
    SS_PART_CAUSTIC,
    SS_PART_MIYAMOTO_NAGAI,
    SS_PART_FREEMAN,
    SS_PART_DOUBLE_EXPONENTIAL,
    SS_PART_SECH2_EXPONENTIAL,
    SS_PART_BAR,
    SS_PART_KINDS
};

/// Inside this radius, in kpc, a formula that divides by r takes this value for it.
#define SS_LEAST_RADIUS 0x1p-8

typedef struct SsBulge {
    ss_i64 kind;
    double mass;
    double a, a2;  ///< the scale length and its square
} SsBulge;

typedef struct SsDisk {
    ss_i64 kind;
    double mass;
    double a;      ///< the scale length, or the bar's half-length
    double b, b2;  ///< the scale height and its square

    // The grid of a tabulated disk; see tabulated_disk.h.
    ss_i64 table_start;
    ss_i64 cells;
    double per_unit;  ///< 1/kpc
} SsDisk;

typedef struct SsHalo {
    ss_i64 kind;
    double strength;  ///< the mass in the formula; 2 vhalo^2 if logarithmic or triaxial
    double a, a2;     ///< the scale length and its square
    double edge;      ///< the truncation radius
    double shape;     ///< gamma - 1 (Allen-Santillan), or 1 / (1 + (edge / a)^3) (Ninkovic)

    /// The symmetric matrix Q of a logarithmic potential, vhalo^2 ln(a^2 + x Q x).
    double xx, yy, zz, xy;
} SsHalo;

/// What stays the same through a run. All zeros is no field.
typedef struct SsField {
    SsDisk disk, disk2;
    SsHalo halo;
    SsBulge bulge;
    ss_i64 has_lmc;
    double lmc_mass, lmc_scale2;
} SsField;

/// What changes from step to step.
typedef struct SsFieldStep {
    SsVec3 lmc;               ///< the LMC's position
    double bar_cos, bar_sin;  ///< of the angle from the x axis to the bar
} SsFieldStep;

#endif
