#include "nbody/scoring/terms.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "common/maths.hpp"
#include "nbody/scoring/earth_mover.hpp"
#include "nbody/scoring/score.hpp"

namespace starstream::nbody {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

double square(double x) { return x * x; }

std::vector<WeightedPoint> weighted_centres(const Histogram& histogram, const BinList& bins, double total) {
    std::vector<WeightedPoint> points;
    points.reserve(bins.size());
    for (const std::size_t k : bins)
        points.push_back({histogram.bins[k].lambda, histogram.bins[k].beta, histogram.objects(k) / total});
    return points;
}

/// The model's objects in the bins that the data use.
double compared_objects(const Histogram& data, const Histogram& model) {
    auto objects = static_cast<double>(model.count);
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        if (!data.bins[k].used) objects -= std::round(model.objects(k));
    }
    return objects;
}

bool either_tiny(double a, double b) { return std::abs(a) < 1e-10 || std::abs(b) < 1e-10; }

/// Stirling's approximation to the logarithm of the binomial coefficient (a + b choose a).
double log_choose(double a, double b) {
    const auto part = [](double x) { return (x + 0.5) * maths::log(x); };
    return part(a + b) - part(a) - part(b) - 0.5 * maths::log(2 * std::numbers::pi);
}

/// The mean of the model's values within `reach` bins of bin `k`.
Measurement smoothed(const Histogram& model, Statistic statistic, std::size_t k, std::size_t reach) {
    double count = 0;
    double sum = 0;
    double variance = 0;
    for (std::size_t i = k - std::min(k, reach); i < std::min(k + reach + 1, model.bins.size()); ++i) {
        const Measurement& near = model.bins[i][statistic];
        if (!(near.error > 0)) continue;
        count += 1;
        sum += near.value;
        variance += square(near.error);
    }
    return count > 0 ? Measurement{sum / count, std::sqrt(variance) / count} : Measurement{};
}

}  // namespace

double whole_objects(const Histogram& histogram, const BinList& bins) {
    double total = 0;
    for (const std::size_t k : bins) total += std::round(histogram.objects(k));
    return total;
}

double earth_mover_term(const Histogram& data, const Histogram& model, std::span<const BinList> ranges) {
    constexpr double farthest = 50;  // degrees
    constexpr double weight = 300;
    const auto count = static_cast<double>(data.count);
    double distance = 0;
    double covered = 0;
    for (const BinList& bins : ranges) {
        const double in_data = whole_objects(data, bins);
        const double in_model = whole_objects(model, bins);
        if (in_model == 0) return undefined;
        distance += in_data / count *
                    earth_movers_distance(weighted_centres(data, bins, in_data),
                                          weighted_centres(model, bins, in_model));
        covered += in_data;
    }
    // MilkyWay@home divides integers here, and then rounds; scores depend on both.
    distance = std::round(1e9 * (distance * std::floor(count / covered))) * 1e-9;
    return distance <= farthest ? -weight * maths::log(1 - distance / farthest) : undefined;
}

double binwise_shape_term(const Histogram& data, const Histogram& model, ShapeMethod method) {
    const double objects = compared_objects(data, model);
    if (objects <= 0) return worst_score;
    const double share = 1 / static_cast<double>(model.simulated);
    const double model_error = std::sqrt(share * (1 - share)) / objects;
    // MilkyWay@home takes the grid for a square, and normalises the model twice; scores depend on both.
    const auto end = static_cast<std::size_t>(data.lambda_bins * std::min(data.lambda_bins, data.beta_bins));

    double term = 0;
    for (std::size_t k = 0; k < end; ++k) {
        if (!data.bins[k].used) continue;
        const auto [y, error] = data.bins[k].fraction;
        const double f = model.bins[k].fraction.value;
        const double g = f / objects;
        switch (method) {
            case ShapeMethod::original:
                term += square((y - g) / error);
                break;
            case ShapeMethod::alt_original:
                term += square(y - g) / (square(error) + square(model_error));
                break;
            case ShapeMethod::chisq_alt:
                term += 0.5 * square(y - g) / (y + g);
                break;
            case ShapeMethod::poisson:
                term += 2 * (either_tiny(y, g) ? y : y - g - g * maths::log(y / g));
                break;
            case ShapeMethod::kolmogorov:
                term = std::max(term, std::abs(y - g));
                break;
            case ShapeMethod::kullback_leibler:
                if (!either_tiny(y, g))
                    term += y * maths::log(2 * y / (y + g)) + g * maths::log(2 * g / (y + g));
                break;
            case ShapeMethod::saha:
                if (!either_tiny(f, data.objects(k))) term += log_choose(f, data.objects(k));
                break;
            case ShapeMethod::emd:
                return undefined;
        }
    }
    return term;
}

double mass_term(const Histogram& data, const Histogram& model) {
    const auto count = static_cast<double>(data.count);
    double data_variance = 0;
    for (const Bin& bin : data.bins) {
        if (bin.used) data_variance += square(bin.fraction.error * count);
    }
    const double objects = compared_objects(data, model);
    const double p = objects / static_cast<double>(model.simulated);
    const double variance =
        square(data.particle_mass) * data_variance + square(model.particle_mass) * objects * p * (1 - p);
    return square(data.particle_mass * count - model.particle_mass * objects) / (2 * variance);
}

std::vector<BinTerm> statistic_terms(const Histogram& data, const Histogram& model, Statistic statistic) {
    constexpr double missing = 25;  // a bin in which the model has no value counts as 5 sigma off
    const bool smooth = statistic == Statistic::beta_dispersion && data.smoothing_window > 2;
    const auto reach = static_cast<std::size_t>((data.smoothing_window - 1) / 2);
    std::vector<BinTerm> terms;
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        const Measurement& seen = data.bins[k][statistic];
        if (!data.bins[k].used || !(seen.error > 0)) continue;
        const Measurement made = smooth ? smoothed(model, statistic, k, reach) : model.bins[k][statistic];
        const double chi2 = made.error > 0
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
