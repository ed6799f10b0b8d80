// Against the processor's instruction, or else glibc's exact function.
#include "common/maths/software_fma.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace starstream::maths {
namespace {

template <typename Real>
class SoftwareFma : public testing::Test {
protected:
    static testing::AssertionResult is_exact(Real a, Real b, Real c) {
        const double expected = std::fma(a, b, c);
        const double found = software_fma(a, b, c);
        if (std::bit_cast<std::uint64_t>(found) == std::bit_cast<std::uint64_t>(expected) ||
            (std::isnan(found) && std::isnan(expected)))
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << a << " * " << b << " + " << c << " gives " << found;
    }

    int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

    /// With few bits set, exact halves and results just beside them are common.
    Real near_power(int exponent) {
        Real x = 1;
        for (int bits = between(0, 3) == 0 ? 40 : between(0, 3); bits > 0; --bits)
            x += std::ldexp(static_cast<Real>(between(-1, 1)),
                            -between(2, std::numeric_limits<Real>::digits - 1));
        return std::ldexp(between(0, 1) == 0 ? x : -x, exponent);
    }

private:
    std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must repeat
};

using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(SoftwareFma, Reals, );

TYPED_TEST(SoftwareFma, RoundsOnceAtEverySize) {
    using Limits = std::numeric_limits<TypeParam>;
    const int least = Limits::min_exponent - Limits::digits - 2;
    for (int trial = 0; trial < 200'000; ++trial) {
        const int edge = trial % 3 == 0   ? Limits::max_exponent
                         : trial % 3 == 1 ? least + Limits::digits / 2
                                          : 0;
        const int size = edge + this->between(-Limits::digits, Limits::digits / 2);
        const int first = this->between(least, Limits::max_exponent - 1);
        const TypeParam a = this->near_power(first);
        const TypeParam b = this->near_power(size - first);
        ASSERT_TRUE(this->is_exact(
            a, b, this->near_power(size + this->between(-3, 2) * this->between(0, Limits::digits))));
        ASSERT_TRUE(this->is_exact(a, b, -(a * b)));
    }
}

TYPED_TEST(SoftwareFma, TreatsZerosInfinitiesAndNanAsTheStandardDoes) {
    using Limits = std::numeric_limits<TypeParam>;
    std::vector<TypeParam> values;
    for (const TypeParam x : {TypeParam{0}, TypeParam{1}, TypeParam{2}, TypeParam{0.5}, Limits::denorm_min(),
                              Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()})
        values.insert(values.end(), {x, -x});
    for (const TypeParam a : values) {
        for (const TypeParam b : values) {
            for (const TypeParam c : values) ASSERT_TRUE(this->is_exact(a, b, c));
        }
    }
}

}  // namespace
}  // namespace starstream::maths
