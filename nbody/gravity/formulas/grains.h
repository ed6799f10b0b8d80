// Why no operation of the tree underflows, whatever the input. Many GPUs flush subnormal floats to zero, so
// none may ever arise.
//
// A value has a *grain* g, a power of two, if it is a multiple of g. A sum has the finer grain of its terms,
// a product has the product of its factors' grains, and rounding never makes a grain finer. A float of at
// least x has the grain x / 2^23. Whatever has a grain of 2^-126 is zero or normal.
//
// In the units of frame.h, the masses add up to between 2^40 and 2^41, coordinates are at most 2^40, and a
// softened distance s is between 2^-26 and 2^42. The formulas round a few values to the grains below, and
// note beside each what follows from it. tests/stepping/underflow_test.cpp watches the processor's flag.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_GRAINS_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_GRAINS_H

#include "nbody/gravity/formulas/records.h"

#define SS_TOTAL_MASS 0x1p40F
#define SS_FARTHEST 0x1p40F

#define SS_LENGTH_GRAIN 0x1p-48F     // of bodies and centres of mass, and so of every offset
#define SS_MASS_GRAIN 0x1p-28F       // with two lengths, 2^-124
#define SS_PULL_GRAIN 0x1p-78F       // of m / s^3; with a length, 2^-126
#define SS_MOMENT_GRAIN 0x1p-60F     // with two directions and a half, 2^-125
#define SS_DIRECTION_GRAIN 0x1p-32F  // of d / s
#define SS_WEIGHT_GRAIN 0x1p-19F     // of a cell's pull times s^2; with 1 / s^2, 2^-126
#define SS_SERIES_GRAIN 0x1p-52F     // of the Taylor series' terms; with three ratios and a half, 2^-125
#define SS_RATIO_GRAIN 0x1p-24F      // of the series' directions and offsets, which are of order 1

/// Adding this to a float and taking it away again leaves a multiple of `grain`. Zero stays zero.
SS_FN float ss_bias(float grain) { return 0x1p24F * grain; }

SS_FN float ss_rounded(float x, float grain) { return (x + ss_bias(grain)) - ss_bias(grain); }

/// a b, however small, for a `grain` of at least 2^-102. The product can cancel the bias only where it is as
/// large, and then it has a grain of its own.
SS_LANE_FN SsReal ss_rounded_product(SsReal a, SsReal b, float grain) {
    return ss_fmaf(a, b, ss_bias(grain)) - ss_bias(grain);
}

#endif
