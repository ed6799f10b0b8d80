// A part of the external field as its formula reads it. Every member has eight bytes, so the host and each
// device lay these structs out alike, and a buffer of doubles can hold them.
#ifndef STARSTREAM_NBODY_POTENTIALS_KINDS_CONSTANTS_H
#define STARSTREAM_NBODY_POTENTIALS_KINDS_CONSTANTS_H

#include "common/portable.h"

/// Every formula. NAME stands for the functions ss_add_NAME(sum, part, x), which adds the acceleration at x
/// to `sum`, and ss_NAME_density(part, x). A tabulated one takes its table after `part`.
// clang-format off
#define SS_FORMULAS(CLOSED, TABULATED)                                                                   \
    CLOSED(plummer) CLOSED(floored_plummer) CLOSED(hernquist) CLOSED(floored_hernquist)                  \
    CLOSED(cut_hernquist) CLOSED(jaffe) CLOSED(isochrone) CLOSED(exponential_sphere) CLOSED(floored_nfw) \
    CLOSED(wilkinson_evans) CLOSED(allen_santillan) CLOSED(ninkovic)                                     \
    CLOSED(nfw) CLOSED(logarithmic) CLOSED(triaxial) CLOSED(oscillator) CLOSED(caustic)                    \
    CLOSED(miyamoto_nagai) CLOSED(satoh) CLOSED(freeman) CLOSED(bar)                                     \
    TABULATED(tabulated_disk) TABULATED(harmonics) TABULATED(axisymmetric)
// clang-format on

#define SS_ENUMERATE(name) ss_formula_##name,
enum SsFormula { SS_FORMULAS(SS_ENUMERATE, SS_ENUMERATE) };

/// What stands between the Galaxy's frame and a part's own. Each includes those before it.
enum SsPlacement {
    SS_CENTRED,
    SS_SHIFTED,  ///< its centre is elsewhere
    SS_TURNED,   ///< it is turned about z
    SS_TILTED    ///< it has axes of its own
};

/// The nodes of a table. Its formula's header says where they lie.
typedef struct SsGrid {
    ss_i64 cells;
    ss_i64 lmax, mmax;  ///< of a multipole expansion
    double start;       ///< ln of the least radius in kpc
    double per_unit;    ///< what scales a length, or its logarithm, to the grid
} SsGrid;

/// A formula uses only some of these, and says what they mean to it.
typedef struct SsPart {
    ss_i64 formula;
    ss_i64 placement;
    ss_i64 motion;  ///< the offset of its SsPose in a step's motion, unless it is centred
    ss_i64 table;   ///< the offset of its table in the field's constants
    SsGrid grid;

    double mass;   ///< or whatever else the field is in proportion to
    double a, a2;  ///< the scale length and its square
    double b, b2;  ///< the scale height and its square
    double edge;   ///< the truncation radius
    double shape;
    double total_mass, tail;
    double xx, yy, zz, xy;  ///< a symmetric matrix Q
    SsVec3 axes[3];         ///< unit vectors, if it is tilted
} SsPart;

typedef SS_GLOBAL const SsPart* SsPartRef;
typedef SS_GLOBAL const double* SsDoubles;

#endif
