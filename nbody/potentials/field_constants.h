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
    SS_PART_EXPONENTIAL,
    SS_PART_CUT_HERNQUIST,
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

typedef struct SsLmc {
    ss_i64 kind;
    double mass;
    double a, a2;       ///< the scale length and its square
    double total_mass;  ///< less than `mass` if there is a cut-off
    double cutoff;
    double tail;  ///< beyond the cut-off, the mass within d is total_mass - tail exp(-2 d / cutoff)
} SsLmc;

/// What stays the same through a run. All zeros is no field.
typedef struct SsField {
    SsDisk disk, disk2;
    SsHalo halo;
    SsBulge bulge;
    SsLmc lmc;
} SsField;

/// What changes from step to step.
typedef struct SsFieldStep {
    SsVec3 lmc;               ///< the LMC's position
    double bar_cos, bar_sin;  ///< of the angle from the x axis to the bar
} SsFieldStep;

#endif
