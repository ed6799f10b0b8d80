// Numbers of about 104 bits, as the unevaluated sum of two doubles (Dekker 1971, Numer. Math. 18, 224).
// No fused multiply-add is used, since some CPUs lack it and some C libraries emulate it wrongly.
// Operands must lie between 2^-450 and 2^450 in size, or be negligible, or a product's error is lost.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace starstream::maths {

struct DoubleDouble {
    double high;  ///< the nearest double to the whole
    double low;

    // NOLINTNEXTLINE(google-explicit-constructor): formulas mix both precisions
    constexpr DoubleDouble(double leading = 0, double rest = 0) : high(leading), low(rest) {}
};

inline constexpr DoubleDouble ln2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
inline constexpr DoubleDouble ln10 = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};
inline constexpr DoubleDouble pi = {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53};

/// a + b exactly, where |a| >= |b| or a = 0.
constexpr DoubleDouble ordered_sum(double a, double b) {
    const double sum = a + b;
    return {sum, b - (sum - a)};
}

constexpr DoubleDouble exact_sum(double a, double b) {
    const double sum = a + b;
    const double part_of_b = sum - a;
    return {sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

constexpr DoubleDouble exact_product(double a, double b) {
    const auto halves = [](double x) {
        const double spread = x * (0x1p27 + 1);
        const double leading = spread - (spread - x);
        return DoubleDouble(leading, x - leading);
    };
    const DoubleDouble p = halves(a);
    const DoubleDouble q = halves(b);
    const double product = a * b;
    return {product, (((p.high * q.high - product) + p.high * q.low) + p.low * q.high) + p.low * q.low};
}

constexpr DoubleDouble operator-(DoubleDouble a) { return {-a.high, -a.low}; }

constexpr DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

constexpr DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

constexpr DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble product = exact_product(a.high, b.high);
    return ordered_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

constexpr DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double quotient = a.high / b.high;
    const DoubleDouble back = exact_product(quotient, b.high);
    return ordered_sum(quotient, ((a.high - back.high) - back.low + a.low - quotient * b.low) / b.high);
}

/// Exact if `factor` is a power of two.
constexpr DoubleDouble scaled(DoubleDouble a, double factor) { return {a.high * factor, a.low * factor}; }

inline DoubleDouble square_root(DoubleDouble a) {
    const double root = std::sqrt(a.high);
    return root > 0 ? ordered_sum(root, (a - exact_product(root, root)).high / (2 * root)) : root;
}

/// The first `Size` coefficients of a power series, from a function of the term's number.
template <std::size_t Size>
consteval std::array<DoubleDouble, Size> coefficients(auto coefficient) {
    std::array<DoubleDouble, Size> all;
    for (std::size_t k = 0; k < Size; ++k) all[k] = coefficient(static_cast<int>(k));
    return all;
}

constexpr DoubleDouble inverse_factorial(int n) {
    DoubleDouble value = 1;
    for (int k = 2; k <= n; ++k) value = value / k;
    return value;
}

/// The sum of c[k] x^k. Only the first `Leading` terms get the full precision.
template <std::size_t Leading, std::size_t Size>
constexpr DoubleDouble power_series(const std::array<DoubleDouble, Size>& c, DoubleDouble x) {
    double tail = 0;
    for (std::size_t k = Size; k-- > Leading;) tail = (tail + c[k].high) * x.high;
    DoubleDouble sum = c[Leading - 1] + tail;
    for (std::size_t k = Leading - 1; k-- > 0;) sum = sum * x + c[k];
    return sum;
}

}  // namespace starstream::maths
