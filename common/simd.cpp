#include "common/simd.hpp"

#include <array>

namespace starstream {
namespace {

constexpr std::array<std::string_view, 4> names = {"scalar", "avx2", "avx512", "neon"};

}  // namespace

std::string_view simd_name(Simd level) { return names.at(static_cast<std::size_t>(level)); }

std::optional<Simd> parse_simd(std::string_view name) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) return static_cast<Simd>(i);
    }
    return std::nullopt;
}

std::vector<Simd> supported_simd() {
    std::vector<Simd> levels = {Simd::scalar};
#if defined(__x86_64__)
    // The same features as the flags in cmake/simd.cmake.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("popcnt")) {
        levels.push_back(Simd::avx2);
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
            levels.push_back(Simd::avx512);
        }
    }
#elif defined(__aarch64__)
    levels.push_back(Simd::neon);
#endif
    return levels;
}

Simd best_simd() { return supported_simd().back(); }

bool has_hardware_fma() {
#if defined(__x86_64__)
    __builtin_cpu_init();  // a static object's constructor may ask
    return __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

}  // namespace starstream
