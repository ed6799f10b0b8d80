#include "nbody/scoring/terms.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace starstream::nbody {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

double square(double x) { return x * x; }

/// The mean of the model's values within `reach` bins of bin `k`.
Measurement smoothed(const Histogram& model, Statistic statistic, std::size_t k, std::size_t reach) {
    double count = 0;
    double sum = 0;
    double variance = 0;
    for (std::size_t i = k - std::min(k, reach); i < std::min(k + reach + 1, model.bins.size()); ++i) {
        const Measurement& near = model.bins[i][statistic];
        if (!near.has_value()) continue;
        count += 1;
        sum += near.value;
        variance += square(near.error);
    }
    return count > 0 ? Measurement{sum / count, std::sqrt(variance) / count} : Measurement{};
}

}  // namespace

double mass_term(const Histogram& data, const Histogram& model, std::span<const BinRange> ranges) {
    double term = 0;
    for (const BinRange& range : ranges) {
        const double objects = whole_objects(model, range);
        const double gap = data.particle_mass * whole_objects(data, range) - model.particle_mass * objects;
        if (square(gap) == 0) continue;
        double data_variance = 0;
        for (const std::size_t k : range.bins) data_variance += square(data.count_error(k));
        const double p = std::min(1.0, objects / static_cast<double>(model.simulated));
        const double variance =
            square(data.particle_mass) * data_variance + square(model.particle_mass) * objects * p * (1 - p);
        term += square(gap) / (2 * variance);
    }
    return term;
}

std::vector<BinTerm> statistic_terms(const Histogram& data, const Histogram& model, Statistic statistic) {
    constexpr double missing = 25;  // a bin in which the model has no value counts as 5 sigma off
    const bool smooth = statistic == Statistic::beta_dispersion && data.smoothing_window > 2;
    const auto reach = static_cast<std::size_t>((data.smoothing_window - 1) / 2);
    std::vector<BinTerm> terms;
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        const Measurement& seen = data.bins[k][statistic];
        if (!data.bins[k].used || !seen.has_value()) continue;
        const Measurement made = smooth ? smoothed(model, statistic, k, reach) : model.bins[k][statistic];
        const double chi2 = made.has_value()
                                ? square(seen.value - made.value) / (square(seen.error) + square(made.error))
                                : missing;
        terms.push_back({k, seen, made, 0.5 * chi2});
    }
    return terms;
}

double momentum_term(const Histogram& data, const Histogram& model) {
    if (!data.momentum || !data.momentum_error || !model.momentum) return undefined;
    const Vec3 d = *data.momentum - *model.momentum;
    const Vec3 error = *data.momentum_error;
    return 0.5 * (square(d.x / error.x) + square(d.y / error.y) + square(d.z / error.z));
}

}  // namespace starstream::nbody
