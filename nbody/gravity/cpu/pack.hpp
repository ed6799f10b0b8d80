// Vector registers for the tree's `.simd.cpp` files: all that differs between instruction sets.
#pragma once

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "common/portable.h"

#define SS_INLINE [[gnu::always_inline]] inline

namespace starstream::nbody::SS_SIMD {

#if defined(__AVX512F__)
inline constexpr int lanes = 16;
#elif defined(__AVX2__)
inline constexpr int lanes = 8;
#else
inline constexpr int lanes = 4;
#endif

using Floats [[gnu::vector_size(4 * lanes)]] = float;
using Quad [[gnu::vector_size(16)]] = float;
using Words [[gnu::vector_size(4 * lanes)]] = ss_u32;

template <typename Vector>
SS_INLINE Vector load(const void* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
}

template <typename Vector>
SS_INLINE void store(void* to, Vector vector) {
    __builtin_memcpy(to, &vector, sizeof vector);
}

SS_INLINE Floats fused(Floats a, Floats b, Floats c) {
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return Floats{::ss_fmaf(a[0], b[0], c[0]), ::ss_fmaf(a[1], b[1], c[1]), ::ss_fmaf(a[2], b[2], c[2]),
                  ::ss_fmaf(a[3], b[3], c[3])};
#endif
}

/// Writes the `values` whose `tags` equal `wanted`, in order, and returns their number. It may
/// write a whole vector.
SS_INLINE int compress(ss_u32* to, Words values, Words tags, ss_u32 wanted) {
#if defined(__AVX512F__)
    const __mmask16 mask =
        _mm512_cmpeq_epi32_mask(__m512i(tags), _mm512_set1_epi32(static_cast<int>(wanted)));
    store(to, _mm512_maskz_compress_epi32(mask, __m512i(values)));
    return __builtin_popcount(mask);
#elif defined(__AVX2__)
    // For each mask, the chosen lanes' numbers, four bits each.
    static constexpr auto table = [] {
        struct {
            ss_u32 order[256];
        } result{};
        for (ss_u32 mask = 0; mask < 256; ++mask) {
            for (ss_u32 lane = lanes; lane-- > 0;) {
                if ((mask >> lane & 1U) != 0) result.order[mask] = result.order[mask] << 4 | lane;
            }
        }
        return result;
    }();
    const int mask = _mm256_movemask_ps(__m256(tags == wanted));
    const Words order = table.order[mask] >> Words{0, 4, 8, 12, 16, 20, 24, 28};
    store(to, _mm256_permutevar8x32_epi32(__m256i(values), __m256i(order)));
    return __builtin_popcount(mask);
#else
    int count = 0;
    for (int lane = 0; lane < lanes; ++lane) {
        to[count] = values[lane];
        count += static_cast<int>(tags[lane] == wanted);
    }
    return count;
#endif
}

/// Reads four words at `offset` bytes into each of the records `index[0]` ... `index[lanes - 1]`, as
/// one vector for each word. This is several times faster than a gather instruction.
template <typename Record>
SS_INLINE void transpose(Floats* word, const Record* records, const ss_u32* index, int offset) {
    const auto quad = [&](int lane) __attribute__((always_inline)) {
        return load<Quad>(reinterpret_cast<const char*>(records + index[lane]) + offset);
    };
    Floats row[4];
    for (int i = 0; i < 4; ++i) {
#if defined(__AVX512F__)
        row[i] = _mm512_insertf32x4(_mm512_zextps128_ps512(quad(i)), quad(i + 4), 1);
        row[i] = _mm512_insertf32x4(_mm512_insertf32x4(row[i], quad(i + 8), 2), quad(i + 12), 3);
#elif defined(__AVX2__)
        row[i] = _mm256_set_m128(quad(i + 4), quad(i));
#else
        row[i] = quad(i);
#endif
    }
    // SS_EACH_QUAD applies one pattern to every four lanes; the second operand starts at `lanes`.
#define SS_QUAD(at, a, b, c, d) (at) + (a), (at) + (b), (at) + (c), (at) + (d)
#if defined(__AVX512F__)
#define SS_EACH_QUAD(...) \
    SS_QUAD(0, __VA_ARGS__), SS_QUAD(4, __VA_ARGS__), SS_QUAD(8, __VA_ARGS__), SS_QUAD(12, __VA_ARGS__)
#elif defined(__AVX2__)
#define SS_EACH_QUAD(...) SS_QUAD(0, __VA_ARGS__), SS_QUAD(4, __VA_ARGS__)
#else
#define SS_EACH_QUAD(...) SS_QUAD(0, __VA_ARGS__)
#endif
    const Floats a = __builtin_shufflevector(row[0], row[1], SS_EACH_QUAD(0, lanes, 1, lanes + 1));
    const Floats b = __builtin_shufflevector(row[0], row[1], SS_EACH_QUAD(2, lanes + 2, 3, lanes + 3));
    const Floats c = __builtin_shufflevector(row[2], row[3], SS_EACH_QUAD(0, lanes, 1, lanes + 1));
    const Floats d = __builtin_shufflevector(row[2], row[3], SS_EACH_QUAD(2, lanes + 2, 3, lanes + 3));
    word[0] = __builtin_shufflevector(a, c, SS_EACH_QUAD(0, 1, lanes, lanes + 1));
    word[1] = __builtin_shufflevector(a, c, SS_EACH_QUAD(2, 3, lanes + 2, lanes + 3));
    word[2] = __builtin_shufflevector(b, d, SS_EACH_QUAD(0, 1, lanes, lanes + 1));
    word[3] = __builtin_shufflevector(b, d, SS_EACH_QUAD(2, 3, lanes + 2, lanes + 3));
#undef SS_EACH_QUAD
#undef SS_QUAD
}

/// `Size` vectors that go through a formula side by side, which hides each operation's latency.
template <typename Vector, typename Scalar, int Size>
struct Pack {
    Vector part[Size];

    Pack() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): formulas mix scalars and packs
    SS_INLINE Pack(Scalar value) {
        for (Vector& vector : part) vector = value - Vector{};
    }

    template <typename Function>
    SS_INLINE static Pack each(Function function) {
        Pack result;
#pragma GCC unroll 4
        for (int i = 0; i < Size; ++i) result.part[i] = function(i);
        return result;
    }

    // clang-format off
    SS_INLINE friend Pack operator+(Pack a, Pack b) { return each([&](int i) { return a.part[i] + b.part[i]; }); }
    SS_INLINE friend Pack operator-(Pack a, Pack b) { return each([&](int i) { return a.part[i] - b.part[i]; }); }
    SS_INLINE friend Pack operator*(Pack a, Pack b) { return each([&](int i) { return a.part[i] * b.part[i]; }); }
    SS_INLINE friend Pack operator-(Pack a) { return each([&](int i) { return -a.part[i]; }); }
    SS_INLINE friend Pack operator>>(Pack a, int bits) { return each([&](int i) { return a.part[i] >> bits; }); }
    SS_INLINE friend Pack ss_fmaf(Pack a, Pack b, Pack c) {
        return each([&](int i) { return fused(a.part[i], b.part[i], c.part[i]); });
    }
    // clang-format on
};

template <int Size>
using FloatPack = Pack<Floats, float, Size>;
template <int Size>
using WordPack = Pack<Words, ss_u32, Size>;

/// Whether any lane is above `bound`.
template <int Size>
SS_INLINE bool any_above(FloatPack<Size> x, float bound) {
    Floats most = x.part[0];
    for (int i = 1; i < Size; ++i) most = x.part[i] > most ? x.part[i] : most;
#if defined(__AVX512F__)
    return _mm512_cmp_ps_mask(most, _mm512_set1_ps(bound), _CMP_GT_OQ) != 0;
#elif defined(__AVX2__)
    return _mm256_movemask_ps(__m256(most > bound)) != 0;
#else
    const auto above = most > bound;
    return (above[0] | above[1] | above[2] | above[3]) != 0;
#endif
}

template <int Size>
SS_INLINE WordPack<Size> ss_float_bits(FloatPack<Size> x) {
    return WordPack<Size>::each([&](int i) { return __builtin_bit_cast(Words, x.part[i]); });
}

template <int Size>
SS_INLINE FloatPack<Size> ss_bits_float(WordPack<Size> bits) {
    return FloatPack<Size>::each([&](int i) { return __builtin_bit_cast(Floats, bits.part[i]); });
}

}  // namespace starstream::nbody::SS_SIMD
