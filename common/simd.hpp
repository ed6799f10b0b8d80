// The CPU's vector instruction sets, chosen at run time.
//
// A file named `*.simd.cpp` is compiled once for each level (cmake/simd.cmake) and puts its code in
// a namespace that ends in `::SS_SIMD`. It must use no inline function or template with external
// linkage, the standard library's included: the linker could keep its AVX-512 copy for everyone.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace starstream {

enum class Simd { scalar, avx2, avx512, neon };

[[nodiscard]] std::string_view simd_name(Simd level);
[[nodiscard]] std::optional<Simd> parse_simd(std::string_view name);

/// The levels that this CPU runs, slowest first.
[[nodiscard]] std::vector<Simd> supported_simd();
[[nodiscard]] Simd best_simd();

/// False on a CPU that must emulate fused multiply-add: the bits are the same, 100 times slower.
[[nodiscard]] bool has_hardware_fma();

}  // namespace starstream

// SS_SIMD_DECLARE(declaration) declares something in each level's namespace, and
// SS_SIMD_SELECT(level, name) is that name in the namespace of `level`.
// clang-format off
#if defined(__x86_64__)
#define SS_SIMD_DECLARE(...) \
    namespace scalar { __VA_ARGS__; } namespace avx2 { __VA_ARGS__; } namespace avx512 { __VA_ARGS__; }
#define SS_SIMD_SELECT(level, name) \
    ((level) == ::starstream::Simd::avx512 ? avx512::name \
     : (level) == ::starstream::Simd::avx2 ? avx2::name : scalar::name)
#elif defined(__aarch64__)
#define SS_SIMD_DECLARE(...) namespace scalar { __VA_ARGS__; } namespace neon { __VA_ARGS__; }
#define SS_SIMD_SELECT(level, name) ((level) == ::starstream::Simd::neon ? neon::name : scalar::name)
#else
#define SS_SIMD_DECLARE(...) namespace scalar { __VA_ARGS__; }
#define SS_SIMD_SELECT(level, name) (scalar::name)
#endif
// clang-format on
