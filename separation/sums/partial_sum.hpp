#pragma once

#include <cmath>
#include <cstdint>

namespace starstream::separation {

/// Neumaier's compensated sum.
struct CompensatedSum {
    double sum = 0;
    double lost = 0;  ///< to rounding

    void add(double term) {
        const double next = sum + term;
        lost += std::abs(sum) >= std::abs(term) ? (sum - next) + term : (term - next) + sum;
        sum = next;
    }
    [[nodiscard]] double value() const { return std::isfinite(sum) ? sum + lost : sum; }
};

/// One density's integral over one area, as far as it has got.
struct PartialSum {
    bool done = false;
    std::uint64_t tiles = 0;  ///< of the direct sum that `total` holds
    CompensatedSum total{};
};

}  // namespace starstream::separation
