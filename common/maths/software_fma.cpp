#include "common/maths/software_fma.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

namespace starstream::maths {
namespace {

using Wide = __uint128_t;

constexpr int fraction_bits = 52;
constexpr int least_exponent = -1074;  // of a denormal's last bit
constexpr int top_bit = 125;           // a sum of two terms then fits, and a product has 20 spare bits below

/// The number whole * 2^exponent.
struct Term {
    bool negative;
    Wide whole;
    int exponent;
};

int width(Wide x) {
    const auto high = static_cast<std::uint64_t>(x >> 64);
    return static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                      : std::bit_width(static_cast<std::uint64_t>(x)));
}

Term unpacked(double x) {
    constexpr std::uint64_t implicit_bit = std::uint64_t{1} << fraction_bits;
    const auto bits = std::bit_cast<std::uint64_t>(std::fabs(x));
    const auto field = static_cast<int>(bits >> fraction_bits);
    return {std::signbit(x), bits % implicit_bit + (field > 0 ? implicit_bit : 0),
            std::max(field, 1) - 1 + least_exponent};
}

Term at_top(Term term) {
    const int shift = top_bit + 1 - width(term.whole);
    return {term.negative, term.whole << shift, term.exponent - shift};
}

/// The last bit is set if any is lost, so that a later rounding knows that there was more.
Wide shifted_down(Wide x, int bits) {
    if (bits >= 128) return x != 0 ? 1 : 0;
    return (x >> bits) | ((x >> bits << bits) != x ? 1 : 0);
}

double rounded(Term term) {
    const int last = std::max(term.exponent + width(term.whole) - 1 - fraction_bits, least_exponent);
    // Two bits beyond the last say whether the rest is below a half, a half, or above.
    const int excess = last - 2 - term.exponent;
    const auto extended =
        static_cast<std::uint64_t>(excess > 0 ? shifted_down(term.whole, excess) : term.whole << -excess);
    const std::uint64_t significand = (extended + 1 + (extended >> 2 & 1)) >> 2;
    // The implicit bit, and any carry, add themselves to the exponent's field.
    const auto field = static_cast<std::uint64_t>(std::min(last - least_exponent, 2047));
    const std::uint64_t bits =
        std::min((field << fraction_bits) + significand, std::bit_cast<std::uint64_t>(HUGE_VAL));
    return term.negative ? -std::bit_cast<double>(bits) : std::bit_cast<double>(bits);
}

}  // namespace

double software_fma(double a, double b, double c) {
    if (!std::isfinite(a) || !std::isfinite(b) || a == 0 || b == 0) return a * b + c;  // the product is exact
    if (!std::isfinite(c)) return c;
    if (c == 0) return a * b;

    const Term x = unpacked(a);
    const Term y = unpacked(b);
    Term large = at_top({x.negative != y.negative, x.whole * y.whole, x.exponent + y.exponent});
    Term small = at_top(unpacked(c));
    if (std::pair(large.exponent, large.whole) < std::pair(small.exponent, small.whole))
        std::swap(large, small);
    const Wide aligned = shifted_down(small.whole, large.exponent - small.exponent);
    large.whole = large.negative == small.negative ? large.whole + aligned : large.whole - aligned;
    return large.whole == 0 ? 0.0 : rounded(large);
}

// The product is exact in double precision. A sum that is rounded to odd can be rounded again without harm
// (Boldo and Melquiond 2008, IEEE Transactions on Computers 57, 462).
float software_fma(float a, float b, float c) {
    const double product = static_cast<double>(a) * static_cast<double>(b);
    const double addend = c;
    const double sum = product + addend;
    const double lost =
        std::fabs(product) > std::fabs(addend) ? (product - sum) + addend : (addend - sum) + product;
    auto bits = std::bit_cast<std::uint64_t>(sum);
    if (std::isfinite(sum) && lost != 0 && bits % 2 == 0)
        bits = (lost > 0) == (sum > 0) ? bits + 1 : bits - 1;
    return static_cast<float>(std::bit_cast<double>(bits));
}

}  // namespace starstream::maths
