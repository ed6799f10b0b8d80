#include "common/floating_point.hpp"

#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace starstream {

void reset_floating_point_mode() {
    std::fesetenv(FE_DFL_ENV);
#if defined(__x86_64__)
    _mm_setcsr(_MM_MASK_MASK);  // MinGW's function leaves the vector unit's mode as it is
#endif
}

}  // namespace starstream
