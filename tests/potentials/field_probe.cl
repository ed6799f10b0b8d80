// The external field alone, at a list of points.
#include "cl_util/kernel_prelude.h"
#include "nbody/potentials/field.h"

SS_KERNEL(64)
field_probe(SsField field, SsFieldStep step, SS_GLOBAL const double* table, SS_GLOBAL SsVec3* points) {
    points[ss_global_id()] = ss_field_acceleration(&field, &step, table, points[ss_global_id()]);
}
