// The external field alone, at a list of points.
#include "cl_util/kernel_prelude.h"
#include "nbody/potentials/field.h"

SS_KERNEL(64)
field_probe(SsDoubles constants, SsDoubles motion, SS_GLOBAL SsVec3* points) {
    points[ss_global_id()] = ss_field_acceleration(constants, motion, points[ss_global_id()]);
}
