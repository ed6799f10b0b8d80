#include "nbody/models/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/error.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t nodes_per_row = 4;
constexpr std::size_t row_intervals = 256;  // a power of two, for the search
constexpr std::size_t row_size = row_intervals + 1;

/// Without a taper, no body is faster than this fraction of the escape speed.
constexpr double speed_cap = 0.99;

double between(double a, double b, double t) { return a + (b - a) * t; }

}  // namespace

std::vector<double> eddington(const Profile& profile, std::span<const WellNode> well) {
    // d^2 rho / d psi^2 at each node, and 0 at psi = 0.
    std::vector<double> source(well.size() + 1);
    for (std::size_t i = 0; i < well.size(); ++i) {
        const Curve density = profile.density(well[i].radius);
        const double pull = well[i].pull;
        source[i] = (density.curvature - density.slope * well[i].pull_slope / pull) / (pull * pull);
    }

    // Between nodes the source is taken as linear in psi, so each interval's integral with the
    // singular weight 1 / sqrt(E - psi) has a closed form.
    constexpr double normalisation = 1 / (2 * std::numbers::sqrt2 * std::numbers::pi * std::numbers::pi);
    std::vector<double> f(well.size());
    for (std::size_t i = 0; i < well.size(); ++i) {
        double depth = 0;
        double inner = 0;
        double sum = 0;
        for (std::size_t j = i; j < well.size(); ++j) {
            depth += well[j].drop;
            const double outer = std::sqrt(depth);
            const double both = inner + outer;
            sum +=
                well[j].drop * (source[j] * (both + outer) + source[j + 1] * (both + inner)) / (both * both);
            inner = outer;
        }
        f[i] = normalisation * 2 / 3 * sum;
    }
    return f;
}

Distribution::Distribution(const Profile& profile, std::span<const WellNode> well)
    : top_fraction_(profile.tapered() ? 1 : speed_cap), masses_(enclosed_masses(profile, well)) {
    const auto edge = std::ranges::lower_bound(well, profile.bound(), {}, &WellNode::radius);
    const auto last = static_cast<std::size_t>(edge - well.begin());
    masses_.resize(last + 1);
    // A body of a tapered component cannot climb past the bound.
    const double least_psi = profile.tapered() ? edge->psi : 0;
    for (const WellNode& node : well.first(last + 1)) shells_.push_back({node.radius, node.psi - least_psi});

    const std::vector<double> f = eddington(profile, well);
    if (!(masses_.back() > 0) || !std::ranges::all_of(f, [](double value) { return std::isfinite(value); })) {
        throw InputError("the dwarf's masses and lengths give no positive, finite density");
    }
    for (std::size_t node = 0; node < last; node += nodes_per_row) {
        const double mass = masses_[std::min(node + nodes_per_row, last)] - masses_[node];
        negative_share_ += add_row(node, well, f) * mass / masses_.back();
    }
    add_row(last, well, f);
}

// The rows crowd towards zero speed, where the distribution peaks in a cusp.
double Distribution::speed_fraction(double position) const {
    const double s = position / row_intervals;
    return top_fraction_ * s * s;
}

double Distribution::add_row(std::size_t node, std::span<const WellNode> well, std::span<const double> f) {
    const std::size_t start = rows_.size();
    rows_.push_back(0);
    double before = 0;
    double negative = 0;
    std::size_t above = node;
    for (std::size_t k = 1; k <= row_intervals; ++k) {
        const double q = speed_fraction(static_cast<double>(k));
        const double energy = well[node].psi - shells_[node].energy * q * q;
        while (above + 2 < well.size() && well[above + 1].psi > energy) ++above;
        const double t = std::min((well[above].psi - energy) / well[above].drop, 1.0);
        // q^2 f dq, with dq in proportion to k.
        const double density = q * q * static_cast<double>(k) * between(f[above], f[above + 1], t);
        rows_.push_back(rows_.back() + std::abs(before) + std::abs(density));
        negative -= std::min(before, 0.0) + std::min(density, 0.0);
        before = density;
    }
    // At a tapered edge f is 0 and so are the speeds: any row will do.
    const double total = rows_.back();
    for (std::size_t k = 0; k < row_size; ++k) {
        rows_[start + k] = total > 0 ? rows_[start + k] / total : static_cast<double>(k) / row_intervals;
    }
    return total > 0 ? negative / total : 0;
}

RadiusAndSpeed Distribution::at(double radius_quantile, double speed_quantile) const {
    const double mass = std::max(radius_quantile * masses_.back(), masses_.front());
    const std::size_t last = masses_.size() - 1;
    const auto beyond = std::upper_bound(masses_.begin(), masses_.end() - 1, mass);
    const auto node = static_cast<std::size_t>(beyond - masses_.begin()) - 1;
    const double shell = masses_[node + 1] - masses_[node];
    const double t = shell > 0 ? (mass - masses_[node]) / shell : 0;
    const double radius = between(shells_[node].radius, shells_[node + 1].radius, t);
    const double energy = between(shells_[node].energy, shells_[node + 1].energy, t);

    const std::size_t row = node / nodes_per_row;
    const double inner = shells_[row * nodes_per_row].radius;
    const double outer = shells_[std::min((row + 1) * nodes_per_row, last)].radius;
    const double mix = (radius - inner) / (outer - inner);
    const auto cumulative = [&](std::size_t k) {
        return between(rows_[row * row_size + k], rows_[(row + 1) * row_size + k], mix);
    };
    std::size_t k = 0;
    for (std::size_t stride = row_intervals / 2; stride > 0; stride /= 2) {
        k += cumulative(k + stride) <= speed_quantile ? stride : 0;
    }
    const double within = (speed_quantile - cumulative(k)) / (cumulative(k + 1) - cumulative(k));
    return {radius, speed_fraction(static_cast<double>(k) + within) * std::sqrt(2 * energy)};
}

}  // namespace starstream::nbody
