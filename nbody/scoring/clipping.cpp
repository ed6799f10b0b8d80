#include "nbody/scoring/clipping.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

namespace starstream::nbody {
namespace {

/// A statistic needs more values than this.
constexpr double too_few = 10;

/// The values that a pass keeps.
struct Window {
    double centre;
    double half_width;

    [[nodiscard]] bool holds(double x) const { return std::abs(x - centre) < half_width; }
    bool operator==(const Window&) const = default;
};

/// The sum of term(x) over the values in the window. Value i goes to partial sum i mod 8, which lets
/// the compiler use vectors of any width; that order is part of the result.
template <typename Term>
double sum(std::span<const double> values, Window window, Term term) {
    constexpr std::size_t lanes = 8;
    std::array<double, lanes> sums{};
    const auto add = [&](const double* block, std::size_t size) {
#pragma GCC unroll 1
        for (std::size_t i = 0; i < size; ++i) {
            const double addend = term(block[i]);
            sums[i] += window.holds(block[i]) ? addend : 0.0;
        }
    };
    const std::size_t whole = values.size() - values.size() % lanes;
    for (std::size_t i = 0; i < whole; i += lanes) add(values.data() + i, lanes);
    add(values.data() + whole, values.size() - whole);
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

struct Spread {
    Vec3 mean;
    Vec3 deviation;
};

Spread spread_of(const std::vector<Vec3>& vectors) {
    const auto size = static_cast<double>(vectors.size());
    Vec3 total{};
    for (const Vec3 v : vectors) total += v;
    const Vec3 mean = total / size;
    Vec3 squares{};
    for (const Vec3 v : vectors) {
        const Vec3 d = v - mean;
        squares += Vec3{d.x * d.x, d.y * d.y, d.z * d.z};
    }
    const Vec3 variance = squares / std::max(size - 1, 1.0);
    return {mean, {std::sqrt(variance.x), std::sqrt(variance.y), std::sqrt(variance.z)}};
}

}  // namespace

ClippedStatistics clip(std::span<const double> values, Clipping clipping, std::int64_t passes) {
    ClippedStatistics result;
    Window window = {0, std::numeric_limits<double>::infinity()};
    for (std::int64_t pass = 0;; ++pass) {
        const double kept = sum(values, window, [](double) { return 1.0; });
        result.mean = {};
        if (kept == 0) break;
        const double mean = sum(values, window, [](double x) { return x; }) / kept;
        if (kept > too_few) {
            const double squares = sum(values, window, [mean](double x) { return (x - mean) * (x - mean); });
            const double sigma = std::sqrt((pass == 0 ? 1 : clipping.correction) * squares / (kept - 1));
            result.dispersion = {sigma, sigma * std::sqrt((kept + 1) / (kept * (kept - 1)))};
            result.mean = {mean, sigma / std::sqrt(kept)};
        }
        const Window next = {mean, clipping.sigma * result.dispersion.value};
        if (pass >= passes || (pass > 0 && next == window)) break;
        window = next;
    }
    return result;
}

std::optional<ClippedVector> clip_vectors(std::vector<Vec3> vectors, Clipping clipping, std::int64_t passes) {
    if (vectors.empty()) return std::nullopt;
    Spread spread = spread_of(vectors);
    for (std::int64_t pass = 0; pass < passes; ++pass) {
        const Vec3 limit = spread.deviation * clipping.sigma;
        const auto outlier = [&](Vec3 v) {
            const Vec3 d = v - spread.mean;
            return !(std::abs(d.x) < limit.x && std::abs(d.y) < limit.y && std::abs(d.z) < limit.z);
        };
        if (std::ranges::all_of(vectors, outlier)) break;  // a mean needs something left
        if (std::erase_if(vectors, outlier) == 0 && pass > 0) break;
        spread = spread_of(vectors);
        spread.deviation = spread.deviation * clipping.correction;
    }
    return ClippedVector{spread.mean, spread.deviation / std::sqrt(static_cast<double>(vectors.size()))};
}

}  // namespace starstream::nbody
