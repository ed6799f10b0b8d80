// These take the place of MinGW's functions, which round twice. The compiler calls them for ss_fma in every
// file that is not compiled for AVX2.
#include "common/maths/software_fma.hpp"
#include "common/simd.hpp"

namespace {

// False until the program's static objects are made, which costs speed alone.
const bool in_hardware = starstream::has_hardware_fma();

[[gnu::target("fma")]] double hardware_fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
[[gnu::target("fma")]] float hardware_fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

}  // namespace

extern "C" double fma(double a, double b, double c) {
    return in_hardware ? hardware_fma(a, b, c) : starstream::maths::software_fma(a, b, c);
}

extern "C" float fmaf(float a, float b, float c) {
    return in_hardware ? hardware_fma(a, b, c) : starstream::maths::software_fma(a, b, c);
}
