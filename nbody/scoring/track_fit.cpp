#include "nbody/scoring/track_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace starstream::nbody {

TrackFit::TrackFit(std::vector<TrackPoint> points, std::size_t degree, double correction)
    : points_(std::move(points)), precisions_(points_.size(), 1.0), degree_(degree) {
    constexpr int most_rounds = 50;
    constexpr double settled = 1e-3;  // of the variance's own error
    const bool equal_errors = std::ranges::all_of(
        points_, [&](const TrackPoint& point) { return point.variance == points_.front().variance; });
    for (int round = 0; round < most_rounds; ++round) {
        const double before = variance_;
        fit_track();
        fit_variance(correction);
        if (equal_errors || (round > 0 && !(std::abs(variance_ - before) > settled * variance_error_))) break;
        if (round + 1 == most_rounds) break;
        for (std::size_t i = 0; i < points_.size(); ++i) precisions_[i] = 1 / scatter(points_[i]);
    }
}

TrackFit::Terms TrackFit::basis(double along) const {
    Terms q = {1};
    for (std::size_t k = 1; k < terms_; ++k)
        q[k] = (along - shifts_[k - 1]) * q[k - 1] - (k > 1 ? ratios_[k - 1] * q[k - 2] : 0);
    return q;
}

void TrackFit::fit_track() {
    // Stars at too few distinct places leave a polynomial with nothing but rounding in it.
    constexpr double degenerate = 1e-12;
    inverse_norms_ = coefficients_ = {};
    for (std::size_t k = 0; k <= degree_; ++k) {
        terms_ = k + 1;
        double norm = 0;
        double moment = 0;
        double projection = 0;
        for (std::size_t i = 0; i < points_.size(); ++i) {
            const TrackPoint& point = points_[i];
            const double q = basis(point.along)[k];
            const double weighted = point.weight * precisions_[i] * q;
            norm += weighted * q;
            moment += weighted * q * point.along;
            projection += weighted * point.value;
        }
        if (k > 0) ratios_[k] = norm * inverse_norms_[k - 1];
        if (k > 0 && !(ratios_[k] > degenerate)) {
            terms_ = k;
            return;
        }
        inverse_norms_[k] = 1 / norm;
        shifts_[k] = moment / norm;
        coefficients_[k] = projection / norm;
    }
}

/// A residual's expected square is scatter() times `freedom`, the share that the track does not absorb.
void TrackFit::fit_variance(double correction) {
    std::vector<double> shares(points_.size());
    double excess = 0;
    double noise = 0;
    double total = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) {
        const TrackPoint& point = points_[i];
        const Terms q = basis(point.along);
        double freedom = 1;
        for (std::size_t k = 0; k < terms_; ++k)
            freedom -= point.weight * precisions_[i] * q[k] * q[k] * inverse_norms_[k];
        const double weight = point.weight * precisions_[i] * precisions_[i];
        const double r = residual(point);
        excess += weight * (correction * r * r - freedom * point.variance);
        noise += weight * freedom * point.variance;
        total += weight * freedom;
        shares[i] = weight * weight * freedom;
    }
    variance_ = std::max(excess / total, 0.0);
    least_scatter_ = 1e-6 * noise / total;  // so that a value given without an error has a finite weight
    double spread = 0;
    for (std::size_t i = 0; i < points_.size(); ++i)
        spread += shares[i] * scatter(points_[i]) * scatter(points_[i]);
    variance_error_ = std::sqrt(2 * spread) / total;
}

double TrackFit::residual(const TrackPoint& point) const {
    const Terms q = basis(point.along);
    double rest = point.value;
    for (std::size_t k = 0; k < terms_; ++k) rest -= coefficients_[k] * q[k];
    return rest;
}

double TrackFit::scatter(const TrackPoint& point) const {
    return std::max(variance_ + point.variance, least_scatter_);
}

Measurement TrackFit::dispersion() const {
    // The step up to one error more of variance, which unlike the derivative is finite at 0.
    const double sigma = std::sqrt(variance_);
    return {sigma, std::sqrt(variance_ + variance_error_) - sigma};
}

Measurement TrackFit::mean(std::size_t own) const {
    const auto weight = [&](std::size_t i) { return points_[i].weight * precisions_[i]; };
    double own_weight = 0;
    for (std::size_t i = 0; i < own; ++i) own_weight += weight(i);
    if (own_weight == 0) return {};

    // Each polynomial's mean over the bin (two Gauss points are exact), less its mean over the bin's stars.
    const double node = 0.5 / std::sqrt(3.0);
    Terms gap{};
    for (std::size_t k = 1; k < terms_; ++k) {
        gap[k] = (basis(-node)[k] + basis(node)[k]) / 2;
        for (std::size_t i = 0; i < own; ++i) gap[k] -= weight(i) / own_weight * basis(points_[i].along)[k];
    }

    // The result is linear in the values, so each one's influence gives the error as well.
    double sum = 0;
    double variance = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) {
        const Terms q = basis(points_[i].along);
        double influence = i < own ? 1 / own_weight : 0;
        for (std::size_t k = 1; k < terms_; ++k) influence += gap[k] * q[k] * inverse_norms_[k];
        influence *= weight(i);
        sum += influence * points_[i].value;
        variance += influence * influence * scatter(points_[i]);
    }
    return {sum, std::sqrt(variance)};
}

}  // namespace starstream::nbody
