#include "nbody/scoring/shape_terms.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/maths.hpp"

namespace starstream::nbody {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// One histogram's part in a bin, with only the used bins in its total.
struct Share {
    double count;
    double fraction;
    double error;  ///< of the fraction
};

Share share_of(const Histogram& histogram, std::size_t k, double count, double total) {
    return {count, count / total, histogram.count_error(k) / total};
}

/// x ln(y / mean), and 0 for x = 0.
double weighted_log(double x, double y, double mean) { return x > 0 ? x * maths::log(y / mean) : 0; }

/// `both_totals` is the sum of the two histograms' counts in the used bins.
double bin_mismatch(ShapeMethod method, Share data, Share model, double both_totals) {
    const double y = data.fraction;
    const double g = model.fraction;
    if (y == g) return 0;
    const double gap = y - g;
    switch (method) {
        case ShapeMethod::original:
            return data.error > 0 ? gap * gap / (data.error * data.error) : 0;
        case ShapeMethod::alt_original:
            return data.error > 0 ? gap * gap / (data.error * data.error + model.error * model.error) : 0;
        case ShapeMethod::chisq_alt:
            return 0.5 * gap * gap / (y + g);
        case ShapeMethod::poisson:
            return 2 * (y == 0 || g == 0 ? y + g : gap - g * maths::log(y / g));
        case ShapeMethod::kolmogorov:
            return std::abs(gap);
        case ShapeMethod::kullback_leibler:
            return weighted_log(y, y, (y + g) / 2) + weighted_log(g, g, (y + g) / 2);
        case ShapeMethod::saha: {
            const double pooled = (data.count + model.count) / both_totals;
            return weighted_log(data.count, y, pooled) + weighted_log(model.count, g, pooled);
        }
        case ShapeMethod::emd:
            break;
    }
    return undefined;
}

}  // namespace

double earth_mover_term(const Histogram& data, const Histogram& model, std::span<const BinRange> ranges,
                        DistanceScale scale) {
    const bool by_span = scale == DistanceScale::span_of_range;
    double in_all_ranges = 0;
    for (const BinRange& range : ranges) in_all_ranges += whole_objects(data, range);

    double sum = 0;
    for (const BinRange& range : ranges) {
        const double in_data = whole_objects(data, range);
        const double in_model = whole_objects(model, range);
        if (in_model == 0) return undefined;
        const double exact = earth_movers_distance(weighted_centres(data, range, in_data),
                                                   weighted_centres(model, range, in_model));
        const double distance = std::round(1e9 * exact) * 1e-9;
        const double farthest = by_span ? range.centres.high - range.centres.low : 50;
        if (!(distance <= farthest)) return undefined;
        sum += (by_span ? 1 : in_data / in_all_ranges) * maths::log(1 - distance / farthest);
    }
    return -300 * sum;
}

double binwise_shape_term(const Histogram& data, const Histogram& model, ShapeMethod method) {
    double in_data = 0;
    double in_model = 0;
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        if (!data.bins[k].used) continue;
        in_data += data.objects(k);
        in_model += std::round(model.objects(k));
    }
    if (in_model == 0) return undefined;

    double term = 0;
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        if (!data.bins[k].used) continue;
        const double mismatch =
            bin_mismatch(method, share_of(data, k, data.objects(k), in_data),
                         share_of(model, k, std::round(model.objects(k)), in_model), in_data + in_model);
        term = method == ShapeMethod::kolmogorov ? std::max(term, mismatch) : term + mismatch;
    }
    return std::max(term, 0.0);  // rounding can leave a sum of logarithms just under 0
}

}  // namespace starstream::nbody
