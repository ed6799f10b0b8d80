// What the probe kernels and their tests share.
#ifndef STARSTREAM_TESTS_CL_UTIL_PROBE_H
#define STARSTREAM_TESTS_CL_UTIL_PROBE_H

#include "common/elementary.h"

#define PROBE_GROUP 64

typedef struct ProbeAffine {
    double scale, shift;
} ProbeAffine;

SS_FN double probe_apply(ProbeAffine map, double x) { return map.scale * x + map.shift; }

/// One of the operations that may reach a result, by `index`; a, b and c are in [0.5, 2).
SS_FN double probe_formula(ss_u32 index, double a, double b, double c) {
    switch (index % 9) {
        case 0:
            return a * b - c;  // differs if contracted
        case 1:
            return (float)a * (float)b - (float)c;
        case 2:
            return ss_fma(a, b, -c);
        case 3:
            return ss_fmaf((float)a, (float)b, -(float)c);
        case 4:
            return a / b;
        case 5:
            return ss_sqrt(a);
        case 6:
            return ((float)a + 1024.0f) - 1024.0f;  // differs if regrouped
        case 7:
            return ss_exp(100 * (a - b));
        default:
            return ss_log(a);
    }
}

#endif
