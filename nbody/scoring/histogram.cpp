#include "nbody/scoring/histogram.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "common/error.hpp"

namespace starstream::nbody {

std::vector<LambdaRange> pair_ranges(std::span<const double> limits) {
    if (limits.size() % 2 != 0)
        throw InputError(fmt::format("EMDRange needs pairs of limits, but has {} numbers", limits.size()));
    const auto single = [](double limit) {
        if (!(std::abs(limit) <= std::numeric_limits<float>::max()))
            throw InputError("EMDRange has a limit that is not finite");
        return static_cast<double>(static_cast<float>(limit));
    };
    std::vector<LambdaRange> ranges;
    for (std::size_t i = 0; i < limits.size(); i += 2) {
        ranges.push_back({single(limits[i]), single(limits[i + 1])});
        if (ranges.back().low > ranges.back().high)
            throw InputError(fmt::format("EMDRange {{{}, {}}} is reversed", limits[i], limits[i + 1]));
    }
    return ranges;
}

void Histogram::refuse(std::string_view cause) const { throw InputError(fmt::format("{}: {}", name, cause)); }

bool Histogram::has(Statistic statistic) const {
    const int held = (columns - leading_columns) / 2;
    // The layout with one statistic is older than the others, which put the dispersion of beta first.
    if (held == 1) return statistic == Statistic::velocity_dispersion;
    return static_cast<int>(statistic) < held;
}

}  // namespace starstream::nbody
