#include "nbody/scoring/membership.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "common/maths.hpp"

namespace starstream::nbody {
namespace {

constexpr int most_rounds = 200;
constexpr double settled = 1e-3;

double log_density(const TrackFit& fit, const TrackPoint& point) {
    const double residual = fit.residual(point);
    const double variance = fit.scatter(point);
    return -0.5 * (residual * residual / variance + maths::log(2 * std::numbers::pi * variance));
}

/// Adds what one quantity says to the logarithm of each star's odds of being the stream's.
void add_evidence(std::span<const BinnedStar> stars, std::span<const double> membership, std::size_t quantity,
                  double beta_width, std::size_t degree, std::span<double> log_odds) {
    std::vector<std::size_t> measured;
    std::vector<TrackPoint> of_stream;
    std::vector<TrackPoint> of_field;
    for (std::size_t s = 0; s < stars.size(); ++s) {
        if (!std::isfinite(stars[s].values[quantity])) continue;
        measured.push_back(s);
        of_stream.emplace_back(stars[s].point(quantity)).weight *= membership[s];
        of_field.emplace_back(stars[s].point(quantity)).weight *= 1 - membership[s];
    }
    const bool even_field = static_cast<Quantity>(quantity) == Quantity::beta;
    if (effective_count(of_stream) <= too_few_values) return;
    if (!even_field && effective_count(of_field) <= too_few_values) return;

    const TrackFit stream(std::move(of_stream), degree);
    std::optional<TrackFit> field;
    if (!even_field) field.emplace(std::move(of_field), 0);
    const double even_density = -maths::log(beta_width);
    for (const std::size_t s : measured) {
        const TrackPoint point = stars[s].point(quantity);
        const double evidence =
            log_density(stream, point) - (field ? log_density(*field, point) : even_density);
        if (std::isfinite(evidence)) log_odds[s] += evidence;
    }
}

}  // namespace

void weigh_by_membership(std::span<BinnedStar> stars, double field_share, double beta_width,
                         std::size_t degree) {
    const double prior = maths::log((1 - field_share) / field_share);
    std::vector<double> membership(stars.size(), 1 - field_share);
    for (int round = 0; round < most_rounds; ++round) {
        std::vector<double> log_odds(stars.size(), prior);
        for (std::size_t quantity = 0; quantity < quantity_count; ++quantity)
            add_evidence(stars, membership, quantity, beta_width, degree, log_odds);
        double change = 0;
        for (std::size_t s = 0; s < stars.size(); ++s) {
            const double next = 1 / (1 + maths::exp(-log_odds[s]));
            change = std::max(change, std::abs(next - std::exchange(membership[s], next)));
        }
        if (change < settled) break;
    }
    for (std::size_t s = 0; s < stars.size(); ++s) stars[s].weight *= membership[s];
}

}  // namespace starstream::nbody
