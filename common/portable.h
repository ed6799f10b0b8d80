// The prelude of every header that C++, CUDA and OpenCL C 1.2 all compile. Such a header ends in
// `.h`, is written in C, and uses only the operations below, +, -, * and double-precision division.
// For an OpenCL device without double precision, the host defines SS_NO_DOUBLES.
#ifndef STARSTREAM_COMMON_PORTABLE_H
#define STARSTREAM_COMMON_PORTABLE_H

#if defined(__OPENCL_VERSION__)

#if defined(cl_khr_fp64) && !defined(SS_NO_DOUBLES)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#elif !defined(SS_NO_DOUBLES)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT OFF

typedef uint ss_u32;
typedef long ss_i64;
typedef ulong ss_u64;
// PoCL 3.1 loses, at a barrier, what a function that it did not inline wrote through a pointer.
#define SS_FN __attribute__((always_inline)) static inline
#define SS_GLOBAL __global
#define SS_TABLE __constant
#define SS_PICK(opencl, cuda, host) opencl

#else

#include <stdint.h>

typedef uint32_t ss_u32;
typedef int64_t ss_i64;
typedef uint64_t ss_u64;
#define SS_GLOBAL

#if defined(__CUDACC__)
#define SS_FN static __device__ __forceinline__
#define SS_TABLE static __constant__ const
#define SS_PICK(opencl, cuda, host) cuda
#else
// Internal linkage keeps a copy compiled for one instruction set out of another's code.
#define SS_FN [[maybe_unused, gnu::always_inline]] static inline
#define SS_TABLE static const
#define SS_PICK(opencl, cuda, host) host
#endif

#endif

/// a b + c, rounded once. Outside a `.simd.cpp` file an x86 host makes a library call for it.
SS_FN float ss_fmaf(float a, float b, float c) { return SS_PICK(fma, fmaf, __builtin_fmaf)(a, b, c); }

/// Comparisons, since the platforms' own min and max disagree on NaN and on the sign of zero.
/// Each returns `b` unless `a` is strictly beyond it.
SS_FN float ss_minf(float a, float b) { return a < b ? a : b; }
SS_FN float ss_maxf(float a, float b) { return a > b ? a : b; }

SS_FN ss_u32 ss_float_bits(float x) {
    return SS_PICK(as_uint(x), __float_as_uint(x), __builtin_bit_cast(ss_u32, x));
}
SS_FN float ss_bits_float(ss_u32 bits) {
    return SS_PICK(as_float(bits), __uint_as_float(bits), __builtin_bit_cast(float, bits));
}

/// The number of leading zero bits of a non-zero value.
SS_FN int ss_leading_zeros(ss_u64 x) {
    return SS_PICK((int)clz(x), __clzll((long long)x), __builtin_clzll(x));
}

#if !defined(SS_NO_DOUBLES)

#define SS_PI 3.14159265358979323846

SS_FN double ss_fma(double a, double b, double c) { return SS_PICK(fma, fma, __builtin_fma)(a, b, c); }
SS_FN double ss_sqrt(double x) { return SS_PICK(sqrt, sqrt, __builtin_sqrt)(x); }
SS_FN double ss_abs(double x) { return SS_PICK(fabs, fabs, __builtin_fabs)(x); }
SS_FN double ss_min(double a, double b) { return a < b ? a : b; }
SS_FN double ss_max(double a, double b) { return a > b ? a : b; }

SS_FN ss_u64 ss_double_bits(double x) {
    return SS_PICK(as_ulong(x), (ss_u64)__double_as_longlong(x), __builtin_bit_cast(ss_u64, x));
}
SS_FN double ss_bits_double(ss_u64 bits) {
    return SS_PICK(as_double(bits), __longlong_as_double((long long)bits), __builtin_bit_cast(double, bits));
}

typedef struct SsVec3 {
    double x, y, z;
} SsVec3;

SS_FN SsVec3 ss_vec3(double x, double y, double z) {
    const SsVec3 v = {x, y, z};
    return v;
}
SS_FN SsVec3 ss_add(SsVec3 a, SsVec3 b) { return ss_vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
SS_FN SsVec3 ss_subtract(SsVec3 a, SsVec3 b) { return ss_vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
SS_FN SsVec3 ss_scale(SsVec3 a, double s) { return ss_vec3(a.x * s, a.y * s, a.z * s); }
SS_FN double ss_dot(SsVec3 a, SsVec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

#endif

#endif
