// The circular functions and their inverses.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "common/maths.hpp"
#include "common/maths/double_double.hpp"

namespace starstream::maths {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr DoubleDouble half_pi = scaled(pi, 0.5);

/// Below this, x^2 is lost beside 1.
constexpr double tiny = 0x1p-30;

/// quarters * pi / 2 + rest, with |rest| <= pi / 4.
struct Angle {
    std::uint64_t quarters;
    DoubleDouble rest;
};

/// The binary digits of 2 / pi, with the point after the first word.
constexpr std::array<std::uint64_t, 20> two_over_pi = {0,
                                                       0xa2f9836e4e441529,
                                                       0xfc2757d1f534ddc0,
                                                       0xdb6295993c439041,
                                                       0xfe5163abdebbc561,
                                                       0xb7246e3a424dd2e0,
                                                       0x06492eea09d1921c,
                                                       0xfe1deb1cb129a73e,
                                                       0xe88235f52ebb4484,
                                                       0xe99c7026b45f7e41,
                                                       0x3991d639835339f4,
                                                       0x9c845f8bbdf9283b,
                                                       0x1ff897ffde05980f,
                                                       0xef2f118b5a0a6d1f,
                                                       0x6d367ecf27cb09b7,
                                                       0x4f463f669e5fea2d,
                                                       0x7527bac7ebe5f17b,
                                                       0x3d0739f78a5292ea,
                                                       0x6bfb5fb11f8d5d08,
                                                       0x56033046fc7b6bab};

/// For a finite x >= 0. Digits of 2 / pi that would only add whole turns are passed over, so that
/// three words serve for any x (Payne & Hanek 1983, SIGNUM Newsletter 18, 19).
Angle reduce(double x) {
    if (x <= half_pi.high / 2) return {0, x};
    __extension__ using Wide = unsigned __int128;
    __extension__ using SignedWide = __int128;
    constexpr std::uint64_t leading_one = std::uint64_t{1} << 52;
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const Wide mantissa = bits % leading_one + leading_one;  // x = mantissa 2^(exponent field - 1075)
    const std::size_t skipped = bits / leading_one + 62 - 1075;
    const auto word = [&](std::size_t k) {
        const std::size_t at = skipped / 64 + k;
        return static_cast<std::uint64_t>((Wide{two_over_pi[at]} << 64 | two_over_pi[at + 1]) >>
                                          (64 - skipped % 64));
    };
    // In units of 2^-128 turns.
    const Wide turns = (mantissa * word(0) << 64) + mantissa * word(1) + (mantissa * word(2) >> 64);
    const auto quarters = static_cast<std::uint64_t>((turns + (Wide{1} << 125)) >> 126);
    const auto rest = static_cast<SignedWide>(turns << 2);  // in 2^-128 quarters
    const auto digits = [&](int shift) { return static_cast<std::int64_t>(rest >> shift); };
    constexpr std::int64_t mask = (std::int64_t{1} << 43) - 1;
    const DoubleDouble share = exact_sum(static_cast<double>(digits(86)) * 0x1p-42,
                                         static_cast<double>(digits(43) & mask) * 0x1p-85) +
                               static_cast<double>(digits(0) & mask) * 0x1p-128;
    return {quarters, share * half_pi};
}

/// The angle pi x, for a finite x >= 0.
Angle reduce_half_turns(double x) {
    const double within_turn = std::fmod(x, 2);
    const double quarters = std::round(2 * within_turn);
    return {static_cast<std::uint64_t>(quarters), pi * (within_turn - quarters / 2)};
}

DoubleDouble sine(Angle angle) {
    static constexpr auto odd = coefficients<10>([](int k) { return inverse_factorial(2 * k + 1); });
    static constexpr auto even = coefficients<11>([](int k) { return inverse_factorial(2 * k); });
    const DoubleDouble x = angle.rest;
    const DoubleDouble value =
        angle.quarters % 2 == 0 ? x * power_series<2>(odd, -(x * x)) : power_series<3>(even, -(x * x));
    return angle.quarters % 4 < 2 ? value : 0 - value;
}

DoubleDouble cosine(Angle angle) { return sine({angle.quarters + 1, angle.rest}); }

double with_sign_of(double x, double value) { return std::signbit(x) ? -value : value; }

/// atan(k / 8), by Euler's series.
constexpr auto arctangents = coefficients<9>([](int k) {
    const double x = k / 8.0;
    DoubleDouble term = DoubleDouble(x) / (1 + x * x);
    DoubleDouble sum = 0;
    for (int n = 1; term.high > 0x1p-100; ++n) {
        sum = sum + term;
        term = term * (2 * n * x * x) / ((2 * n + 1) * (1 + x * x));
    }
    return sum;
});

/// The direction of (x, y), where y >= 0 and the larger of the two is near 1 in size.
DoubleDouble direction(DoubleDouble y, DoubleDouble x) {
    static constexpr auto series = coefficients<9>([](int k) { return DoubleDouble(1) / (2 * k + 1); });
    const DoubleDouble across = x.high < 0 ? -x : x;
    const bool steep = y.high > across.high;
    const DoubleDouble near = steep ? across : y;
    const DoubleDouble far = steep ? y : across;
    const double eighths = std::round(8 * near.high / far.high);
    const DoubleDouble t = (near - far * (eighths / 8)) / (far + near * (eighths / 8));
    const DoubleDouble in_octant =
        arctangents[static_cast<std::size_t>(eighths)] + t * power_series<1>(series, -t.high * t.high);
    const DoubleDouble in_quadrant = steep ? half_pi - in_octant : in_octant;
    return x.high < 0 ? pi - in_quadrant : in_quadrant;
}

/// sqrt(1 - x^2).
DoubleDouble other_side(double x) { return square_root(exact_sum(1, -x) * exact_sum(1, x)); }

}  // namespace

double sin(double x) {
    if (std::abs(x) < tiny) return x;
    return std::isfinite(x) ? with_sign_of(x, sine(reduce(std::abs(x))).high) : not_a_number;
}

double cos(double x) {
    if (std::abs(x) < tiny) return 1;
    return std::isfinite(x) ? cosine(reduce(std::abs(x))).high : not_a_number;
}

double tan(double x) {
    if (std::abs(x) < tiny) return x;
    if (!std::isfinite(x)) return not_a_number;
    const Angle angle = reduce(std::abs(x));
    return with_sign_of(x, (sine(angle) / cosine(angle)).high);
}

double sinpi(double x) {
    if (std::abs(x) < tiny * tiny) return with_sign_of(x, (pi * (std::abs(x) * 0x1p600)).high * 0x1p-600);
    return std::isfinite(x) ? with_sign_of(x, sine(reduce_half_turns(std::abs(x))).high) : not_a_number;
}

double cospi(double x) {
    if (std::abs(x) < tiny * tiny) return 1;
    return std::isfinite(x) ? cosine(reduce_half_turns(std::abs(x))).high : not_a_number;
}

double asin(double x) {
    if (std::abs(x) < tiny) return x;
    return std::abs(x) <= 1 ? with_sign_of(x, direction(std::abs(x), other_side(x)).high) : not_a_number;
}

double acos(double x) { return std::abs(x) <= 1 ? direction(other_side(x), x).high : not_a_number; }

double atan(double x) { return atan2(x, 1); }

double atan2(double y, double x) {
    if (std::isnan(x) || std::isnan(y)) return not_a_number;
    if (y == 0) return with_sign_of(y, std::signbit(x) ? pi.high : 0);
    if (std::isinf(x) || std::isinf(y)) {
        const auto side = [](double value) { return std::isinf(value) ? std::copysign(1, value) : 0.0; };
        return with_sign_of(y, direction(std::abs(side(y)), side(x)).high);
    }
    if (x > 0 && std::abs(y) / x < tiny * tiny) return y / x;
    int power = 0;
    std::frexp(std::max(std::abs(x), std::abs(y)), &power);
    return with_sign_of(y, direction(std::ldexp(std::abs(y), -power), std::ldexp(x, -power)).high);
}

}  // namespace starstream::maths
