// Exponentials and logarithms, and the functions that are made of them.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "common/maths.hpp"
#include "common/maths/double_double.hpp"

namespace starstream::maths {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// e^x is 0 or infinite beyond this.
constexpr double largest_exponent = 800;

/// Below this, x^2 is lost beside 1.
constexpr double tiny = 0x1p-30;

/// 2^power (1 + excess).
struct Exponential {
    int power;
    DoubleDouble excess;

    [[nodiscard]] DoubleDouble value() const { return scaled(excess + 1, std::ldexp(1.0, power)); }
    [[nodiscard]] DoubleDouble less_one() const { return power == 0 ? excess : value() - 1; }
    [[nodiscard]] double rounded(int halvings = 0) const {
        return std::ldexp((excess + 1).high, power - halvings);
    }
};

/// For |x| <= largest_exponent.
Exponential exponential(DoubleDouble x) {
    static constexpr auto series = coefficients<15>([](int k) { return inverse_factorial(k + 1); });
    const int power = static_cast<int>(x.high * (1 / ln2.high) + std::copysign(0.5, x.high));
    const DoubleDouble rest = x - ln2 * power;
    return {power, rest * power_series<3>(series, rest)};
}

/// e^(factor y), for any y.
double exp_of_product(DoubleDouble factor, double y) {
    const double estimate = factor.high * y;
    if (std::isnan(estimate)) return not_a_number;
    if (std::abs(estimate) > largest_exponent) return estimate > 0 ? infinity : 0;
    return exponential(factor * y).rounded();
}

/// For a finite x > 0. With x = 2^power m, ln m is 2 artanh((m - 1) / (m + 1)).
template <std::size_t Leading>
DoubleDouble logarithm(DoubleDouble x) {
    static constexpr auto series = coefficients<14>([](int k) { return DoubleDouble(2) / (2 * k + 1); });
    int power = 0;
    if (std::frexp(x.high, &power) < std::numbers::sqrt2 / 2) --power;
    const DoubleDouble m(std::ldexp(x.high, -power), std::ldexp(x.low, -power));
    const DoubleDouble s = (m - 1) / (m + 1);
    return ln2 * power + s * power_series<Leading>(series, s * s);
}

/// The logarithm of a number that is not both finite and positive.
double log_at_edge(double x) { return x == 0 ? -infinity : x > 0 ? x : not_a_number; }

bool has_logarithm(double x) { return x > 0 && x < infinity; }

double positive_power(double x, double y) {
    if (x == 1) return 1;
    if (!has_logarithm(x)) return (x == 0) == (y > 0) ? 0 : infinity;
    // The exponential multiplies the logarithm's error by up to 709, hence the longer series.
    return exp_of_product(logarithm<4>(x), y);
}

/// Beyond this, e^-x is lost beside e^x.
constexpr double one_sided = 22;

double half_exp(double x) { return x > largest_exponent ? infinity : exponential(x).rounded(1); }

/// erf and its slope at a multiple of 1/8.
struct ErfNode {
    DoubleDouble value;
    DoubleDouble slope;
};

/// By the series of positive terms in Abramowitz & Stegun 7.1.6.
ErfNode erf_node(double x) {
    constexpr DoubleDouble two_over_root_pi = {0x1.20dd750429b6dp+0, 0x1.1ae3a914fed80p-56};
    const DoubleDouble slope = two_over_root_pi * exponential(-x * x).value();
    DoubleDouble sum = 0;
    DoubleDouble term = x;
    for (int n = 1; term.high > 0x1p-70 * sum.high; ++n) {
        sum = sum + term;
        term = term * (2 * x * x) / (2 * n + 1);
    }
    return {slope * sum, slope};
}

}  // namespace

double exp(double x) { return exp_of_product(1, x); }
double exp2(double x) { return exp_of_product(ln2, x); }
double exp10(double x) { return exp_of_product(ln10, x); }

double log(double x) { return has_logarithm(x) ? logarithm<2>(x).high : log_at_edge(x); }
double log10(double x) { return has_logarithm(x) ? (logarithm<2>(x) / ln10).high : log_at_edge(x); }

double log1p(double x) {
    if (std::abs(x) < tiny * tiny) return x;
    return has_logarithm(1 + x) ? logarithm<2>(exact_sum(1, x)).high : log_at_edge(1 + x);
}

double pow(double x, double y) {
    if (y == 0 || x == 1) return 1;
    if (std::isnan(x) || std::isnan(y)) return not_a_number;
    const double size = positive_power(std::abs(x), y);
    if (!std::signbit(x)) return size;
    if (y != std::trunc(y)) return has_logarithm(-x) ? not_a_number : size;
    return std::abs(std::fmod(y, 2)) == 1 ? -size : size;
}

double cbrt(double x) {
    if (!has_logarithm(std::abs(x))) return x;
    return std::copysign(exponential(logarithm<2>(std::abs(x)) / 3).rounded(), x);
}

double hypot(double x, double y) {
    if (std::isinf(x) || std::isinf(y)) return infinity;
    if (std::isnan(x) || std::isnan(y)) return not_a_number;
    int power = 0;
    const double larger = std::frexp(std::max(std::abs(x), std::abs(y)), &power);
    const double smaller = std::ldexp(std::min(std::abs(x), std::abs(y)), -power);
    if (smaller < tiny) return std::ldexp(larger, power);
    const DoubleDouble square = exact_product(larger, larger) + exact_product(smaller, smaller);
    return std::ldexp(square_root(square).high, power);
}

double sinh(double x) {
    const double size = std::abs(x);
    if (!(size >= tiny)) return x;
    if (size > one_sided) return std::copysign(half_exp(size), x);
    const DoubleDouble e = exponential(size).less_one();
    return std::copysign((e + e / (e + 1)).high / 2, x);
}

double cosh(double x) {
    const double size = std::abs(x);
    if (!(size >= tiny)) return 1 + x * x;
    if (size > one_sided) return half_exp(size);
    const DoubleDouble e = exponential(size).value();
    return (e + 1 / e).high / 2;
}

double tanh(double x) {
    const double size = std::abs(x);
    if (!(size >= tiny)) return x;
    const DoubleDouble e = exponential(2 * std::min(size, one_sided)).less_one();
    return std::copysign((e / (e + 2)).high, x);
}

double erf(double x) {
    constexpr int nodes_per_unit = 8;
    constexpr int reach = 6;  // beyond it, erf rounds to 1
    static const auto nodes = [] {
        std::array<ErfNode, reach * nodes_per_unit + 1> all;
        for (std::size_t k = 0; k < all.size(); ++k)
            all[k] = erf_node(static_cast<double>(k) / nodes_per_unit);
        return all;
    }();
    if (std::isnan(x)) return x;
    const double size = std::min<double>(std::abs(x), reach);
    if (size < tiny) return std::copysign((nodes[0].slope * (size * 0x1p600)).high * 0x1p-600, x);

    // Integrates the Taylor series of the slope, u' = -2 x u, from the nearest node.
    const double place = std::round(size * nodes_per_unit);
    const double centre = place / nodes_per_unit;
    const double h = size - centre;
    double before = 0;
    double term = 1;
    double rest = 0;
#pragma GCC unroll 12
    for (int n = 1; n <= 12; ++n) {
        before = std::exchange(term, (centre * term + h * before) * (h * (-2.0 / n)));
        rest += term * (1.0 / (n + 1));
    }
    const ErfNode& node = nodes[static_cast<std::size_t>(place)];
    return std::copysign((node.value + node.slope * ordered_sum(h, h * rest)).high, x);
}

}  // namespace starstream::maths
