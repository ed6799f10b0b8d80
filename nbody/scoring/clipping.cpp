#include "nbody/scoring/clipping.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "nbody/scoring/loops.hpp"

namespace starstream::nbody {
namespace {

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

ClippedStatistics clip(std::span<const double> values, Clipping clipping, std::int64_t passes, Simd simd) {
    const auto moments = SS_SIMD_SELECT(simd, moments_within);
    ClippedStatistics result;
    Window window = {0, std::numeric_limits<double>::infinity()};
    for (std::int64_t pass = 0;; ++pass) {
        const auto [kept, mean, squares] = moments(values.data(), values.size(), window);
        result.mean = {};
        if (kept == 0) break;
        if (kept > too_few_values) {
            const double sigma = std::sqrt((pass == 0 ? 1 : clipping.correction) * squares / (kept - 1));
            result.dispersion = {sigma, sigma * std::sqrt((kept + 1) / (kept * (kept - 1)))};
            result.mean = {mean, sigma / std::sqrt(kept)};
        }
        const Window next = {mean, clipping.sigma * result.dispersion.value};
        const bool settled = pass > 0 && next.centre == window.centre && next.half_width == window.half_width;
        if (pass >= passes || settled) break;
        window = next;
    }
    return result;
}

std::optional<Spread> clip_vectors(std::vector<Vec3> vectors, Clipping clipping, std::int64_t passes) {
    if (vectors.empty()) return std::nullopt;
    Spread spread = spread_of(vectors);
    for (std::int64_t pass = 0; pass < passes; ++pass) {
        const Vec3 limit = spread.deviation * clipping.sigma;
        const auto outlier = [&](Vec3 v) {
            const Vec3 d = v - spread.mean;
            return !(std::abs(d.x) < limit.x && std::abs(d.y) < limit.y && std::abs(d.z) < limit.z);
        };
        if (std::erase_if(vectors, outlier) == 0 && pass > 0) break;
        if (vectors.empty()) return std::nullopt;
        spread = spread_of(vectors);
        spread.deviation = spread.deviation * clipping.correction;
    }
    return spread;
}

}  // namespace starstream::nbody
