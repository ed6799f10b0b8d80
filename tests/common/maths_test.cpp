// The project's own elementary functions, against the C library's in extended precision.
#include "common/maths.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "common/random.hpp"
#include "tests/common/ulps.hpp"

namespace starstream {
namespace {

struct Unary {
    const char* name;
    double (*ours)(double);
    long double (*exact)(long double);
};

struct Binary {
    const char* name;
    double (*ours)(double, double);
    long double (*exact)(long double, long double);
};

/// sin(pi x), reduced exactly to within a quarter turn.
long double exact_sinpi(long double x) {
    const long double whole = roundl(x);
    return sinl(std::numbers::pi_v<long double> * (x - whole)) * (fmodl(whole, 2) == 0 ? 1 : -1);
}

const std::vector<Unary> unary = {
    {"sin", maths::sin, sinl},    {"cos", maths::cos, cosl},       {"tan", maths::tan, tanl},
    {"asin", maths::asin, asinl}, {"acos", maths::acos, acosl},    {"atan", maths::atan, atanl},
    {"sinh", maths::sinh, sinhl}, {"cosh", maths::cosh, coshl},    {"tanh", maths::tanh, tanhl},
    {"exp", maths::exp, expl},    {"exp2", maths::exp2, exp2l},    {"exp10", maths::exp10, exp10l},
    {"log", maths::log, logl},    {"log10", maths::log10, log10l}, {"log1p", maths::log1p, log1pl},
    {"cbrt", maths::cbrt, cbrtl}, {"erf", maths::erf, erfl}};

const std::vector<Binary> binary = {
    {"pow", maths::pow, powl}, {"atan2", maths::atan2, atan2l}, {"hypot", maths::hypot, hypotl}};

constexpr double stated_error = 0.52;

/// Ordinary sizes, any size, and values close to 1, in turn.
double argument(Random& random, int turn) {
    const double unit = 2 * random.open_open() - 1;
    const auto power = [&](int least, int most) {
        return least + static_cast<int>((most - least) * random.open_open());
    };
    if (turn % 4 == 0) return std::ldexp(unit, power(-1070, 1024));
    if (turn % 4 == 1) return 1 + std::ldexp(unit, power(-52, 0));
    return std::ldexp(unit, power(-3, turn % 4 == 2 ? 4 : 11));
}

/// Subnormal results are rounded twice, and all that is not a number must match in kind and sign.
::testing::AssertionResult agrees(double value, long double exact) {
    const auto rounded = static_cast<double>(exact);
    const bool same = value == rounded && std::signbit(value) == std::signbit(rounded);
    if (same || (std::isnan(value) && std::isnan(rounded))) return ::testing::AssertionSuccess();
    const double error = ulps(value, exact);
    if (error > 0 && error < (std::isnormal(rounded) ? stated_error : 1))
        return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << value << " for " << rounded << ", off by " << error << " ulps";
}

TEST(Maths, MeetsItsStatedError) {
    Random random(1);
    for (int i = 0; i < 20'000; ++i) {
        const double x = argument(random, i);
        const double y = argument(random, i / 4);
        for (const Unary& f : unary) ASSERT_TRUE(agrees(f.ours(x), f.exact(x))) << f.name << ' ' << x;
        for (const Binary& f : binary)
            ASSERT_TRUE(agrees(f.ours(x, y), f.exact(x, y))) << f.name << ' ' << x << ' ' << y;
        if (2 * x == std::round(2 * x)) continue;  // the exact zeros have their own test
        ASSERT_TRUE(agrees(maths::sinpi(x), exact_sinpi(x))) << x;
        ASSERT_TRUE(agrees(maths::cospi(x), exact_sinpi(0.5L - std::abs(x)))) << x;
    }
}

TEST(Maths, TreatsSpecialValuesAsCDoes) {
    using Limits = std::numeric_limits<double>;
    std::vector<double> values;
    for (const double size : {0.0, 0.5, 1.0, 2.0, 3.0, 709.9, 710.4, 1e22, Limits::denorm_min(),
                              Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
        values.insert(values.end(), {size, -size});
    }
    for (const double x : values) {
        for (const Unary& f : unary) EXPECT_TRUE(agrees(f.ours(x), f.exact(x))) << f.name << ' ' << x;
        for (const double y : values) {
            for (const Binary& f : binary)
                EXPECT_TRUE(agrees(f.ours(x, y), f.exact(x, y))) << f.name << ' ' << x << ' ' << y;
        }
    }
}

TEST(Maths, KeepsItsPrecisionAtTheHardestMultipleOfPi) {
    const double x = std::ldexp(6381956970095103.0, 797);  // no double is nearer to one
    EXPECT_TRUE(agrees(maths::cos(x), cosl(x)));
}

TEST(Maths, ResultsThatFitAreExact) {
    double power = 1;
    for (int n = 0; n <= 22; ++n) {
        EXPECT_EQ(maths::pow(10, n), power) << n;
        EXPECT_EQ(maths::log10(power), n);
        EXPECT_EQ(maths::cbrt(n * n * n), n);
        EXPECT_EQ(maths::sinpi(n), 0);
        EXPECT_EQ(maths::cospi(n + 0.5), 0);
        power *= 10;
    }
    for (int n = -60; n <= 60; ++n) EXPECT_EQ(maths::pow(2, n), std::ldexp(1.0, n)) << n;
}

}  // namespace
}  // namespace starstream
