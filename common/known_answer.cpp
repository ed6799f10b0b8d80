#include "common/known_answer.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/error.hpp"
#include "common/file_guard.hpp"
#include "common/floating_point.hpp"
#include "common/maths.hpp"
#include "common/portable.h"
#include "common/random.hpp"

namespace starstream {
namespace {

void add_elementary_results(std::vector<double>& values) {
    Random random(1);  // keeps the compiler from working the results out
    for (int trial = 0; trial < 32; ++trial) {
        const double x = random.open_open();
        const double y = random.close1_open2();
        const auto small_x = static_cast<float>(x);
        const auto small_y = static_cast<float>(y);
        values.insert(values.end(), {ss_fma(x, y, -(x * y)), ss_fma(x, y, random.open_open() * 1e-3),
                                     ss_fmaf(small_x, small_y, -(small_x * small_y)), std::sqrt(x) / y,
                                     std::ldexp(x, -1060) * y, std::fmod(1e9 * x, y), std::round(1e3 * x),
                                     maths::exp(y), maths::log(x), maths::pow(x, y), maths::sin(100 * y),
                                     maths::atan2(x, y), maths::erf(x)});
    }
}

}  // namespace

void KnownAnswer::check(Simd level, const std::function<std::vector<double>()>& solve) {
    const unsigned bit = 1U << static_cast<unsigned>(level);
    if ((passed_ & bit) != 0) return;
    reset_floating_point_mode();
    std::vector<double> values = solve();
    add_elementary_results(values);
    const std::uint64_t found =
        file_digest({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
    if (found != digest_) {
        throw Error(
            fmt::format("this computer's arithmetic is faulty, so no result is made: the start-up check "
                        "with {} code gave {:#018x} in place of {:#018x}",
                        simd_name(level), found, digest_));
    }
    passed_ |= bit;
}

}  // namespace starstream
