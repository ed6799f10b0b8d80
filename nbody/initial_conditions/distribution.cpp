#include "nbody/initial_conditions/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/error.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t nodes_per_row = 4;
constexpr std::size_t row_intervals = 256;  // a power of two, for the search
constexpr std::size_t row_size = row_intervals + 1;

constexpr std::size_t rows_per_fitted_shell = 2;

/// A fit leaves out the radii that hold less than this share of the mass.
constexpr double least_fitted_share = 1e-6;

/// Without a taper, no body is faster than this fraction of the escape speed.
constexpr double speed_cap = 0.99;

double between(double a, double b, double t) { return a + (b - a) * t; }

constexpr double normalisation = 1 / (2 * std::numbers::sqrt2 * std::numbers::pi * std::numbers::pi);

/// The first node at or beyond a radius.
std::size_t node_at(std::span<const WellNode> well, double radius) {
    return static_cast<std::size_t>(std::ranges::lower_bound(well, radius, {}, &WellNode::radius) -
                                    well.begin());
}

/// Where d rho / d psi jumps by J, its derivative holds a delta function, and f gains a term in
/// J / sqrt(E - psi) above that psi. That is unbounded, so each node takes the mean between its neighbours.
std::vector<double> with_kink(std::vector<double> f, const Profile& profile, std::span<const WellNode> well) {
    const std::optional<double> kink = profile.shape().kink();
    const std::size_t outside = kink ? node_at(well, *kink) : 0;
    if (outside == 0 || outside + 1 >= well.size()) return f;
    // A bound may add a node at the kink itself, which has the inner slope.
    const double outer_slope = profile.density(std::nextafter(*kink, well.back().radius)).slope;
    const double jump = (outer_slope - profile.density(*kink).slope) / well[outside].pull;
    double depth = 0;
    for (std::size_t i = outside - 1; i > 0; --i) {
        const double above = depth + well[i].drop + well[i - 1].drop;
        f[i] += normalisation * jump * 2 / (std::sqrt(depth) + std::sqrt(above));
        depth += well[i].drop;
    }
    f[0] += normalisation * jump / std::sqrt(depth);
    return f;
}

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

Distribution::Distribution(const Profile& profile, std::span<const WellNode> well, Velocities velocities)
    : top_fraction_(profile.tapered() ? 1 : speed_cap), masses_(enclosed_masses(profile, well)) {
    masses_.resize(node_at(well, profile.bound()) + 1);
    if (const std::optional<double> edge = profile.edge()) least_psi_ = well[node_at(well, *edge)].psi;
    for (const WellNode& node : well.first(masses_.size())) shells_.push_back({node.radius, node.psi});

    const std::vector<double> smooth_f = eddington(profile, well);
    std::vector<double> f = velocities == Velocities::steady ? with_kink(smooth_f, profile, well) : smooth_f;
    if (!(masses_.back() > 0) || !std::ranges::all_of(f, [](double value) { return std::isfinite(value); })) {
        throw InputError("the dwarf's masses and lengths give no positive, finite density");
    }
    negative_share_ = negative_share_of(well, f);
    if (velocities == Velocities::steady && negative_share_ > negligible_share) {
        // The fit can only scale f, so it starts from one that has no gaps.
        for (std::size_t i = 0; i < f.size(); ++i) f[i] = std::max(f[i], std::abs(smooth_f[i]));
        fit_anisotropy(profile, well, f);
    }
    for (std::size_t row = 0; row < row_count(); ++row) add_row(row, densities(row, well, f));
}

std::size_t Distribution::row_count() const { return (masses_.size() - 2) / nodes_per_row + 2; }

std::size_t Distribution::node_of(std::size_t row) const {
    return std::min(row * nodes_per_row, masses_.size() - 1);
}

double Distribution::mass_share(std::size_t row) const {
    return (masses_[node_of(row + 1)] - masses_[node_of(row)]) / masses_.back();
}

// The rows crowd towards zero speed, where the distribution peaks in a cusp.
Motion Distribution::motion(const Shell& shell, double position) const {
    const double s = position / row_intervals;
    const double speed = top_fraction_ * s * s * std::sqrt(2 * std::max(shell.psi - least_psi_, 0.0));
    return {shell.radius, speed, shell.psi - speed * speed / 2};
}

std::vector<double> Distribution::densities(std::size_t row, std::span<const WellNode> well,
                                            std::span<const double> f) const {
    std::vector<double> densities(row_size);
    std::size_t above = node_of(row);
    const Shell& shell = shells_[above];
    for (std::size_t k = 1; k < row_size; ++k) {
        const auto [radius, v, energy] = motion(shell, static_cast<double>(k));
        while (above + 2 < well.size() && well[above + 1].psi > energy) ++above;
        const double t = std::min((well[above].psi - energy) / well[above].drop, 1.0);
        // 4 pi v^2 f dv, with v in proportion to k^2.
        densities[k] =
            8 * std::numbers::pi * v * v * v / static_cast<double>(k) * between(f[above], f[above + 1], t);
    }
    return densities;
}

double Distribution::negative_share_of(std::span<const WellNode> well, std::span<const double> f) const {
    double share = 0;
    for (std::size_t row = 0; row < row_count(); ++row) {
        double negative = 0;
        double total = 0;
        for (const double density : densities(row, well, f)) {
            negative -= std::min(density, 0.0);
            total += std::abs(density);
        }
        if (total > 0) share += mass_share(row) * negative / total;
    }
    return share;
}

void Distribution::fit_anisotropy(const Profile& profile, std::span<const WellNode> well,
                                  std::span<const double> f) {
    std::vector<Anisotropy::Shell> fitted;
    for (std::size_t row = 0; row < row_count(); row += rows_per_fitted_shell) {
        const Shell& shell = shells_[node_of(row)];
        const double within = masses_[node_of(row)] / masses_.back();
        const double wanted = profile.density(shell.radius).value;
        if (within < least_fitted_share || !(wanted > 0)) continue;
        // The centre counts for more than its mass, or the orbits that only pass through would hardly feel
        // it.
        Anisotropy::Shell& entry = fitted.emplace_back();
        entry.weight = mass_share(row) / std::sqrt(within);
        entry.shares = densities(row, well, f);
        for (std::size_t k = 0; k < row_size; ++k) {
            entry.shares[k] /= wanted;
            entry.motions.push_back(motion(shell, static_cast<double>(k)));
        }
    }
    anisotropy_.emplace(well, fitted);
}

void Distribution::add_row(std::size_t row, std::vector<double> weights) {
    const std::size_t start = rows_.size();
    rows_.push_back(0);
    for (std::size_t k = 1; k < row_size; ++k) {
        if (anisotropy_)
            weights[k] *= anisotropy_->mean_factor(motion(shells_[node_of(row)], static_cast<double>(k)));
        rows_.push_back(rows_.back() + std::abs(weights[k - 1]) + std::abs(weights[k]));
    }
    // Where the density ends f is 0 and so are the speeds: any row will do.
    const double total = rows_.back();
    for (std::size_t k = 0; k < row_size; ++k) {
        rows_[start + k] = total > 0 ? rows_[start + k] / total : static_cast<double>(k) / row_intervals;
    }
}

Motion Distribution::at(double radius_quantile, double speed_quantile) const {
    const double mass = std::max(radius_quantile * masses_.back(), masses_.front());
    const auto beyond = std::upper_bound(masses_.begin(), masses_.end() - 1, mass);
    const auto node = static_cast<std::size_t>(beyond - masses_.begin()) - 1;
    const double shell = masses_[node + 1] - masses_[node];
    const double t = shell > 0 ? (mass - masses_[node]) / shell : 0;
    const double radius = between(shells_[node].radius, shells_[node + 1].radius, t);
    const double psi = between(shells_[node].psi, shells_[node + 1].psi, t);

    const std::size_t row = node / nodes_per_row;
    const double inner = shells_[node_of(row)].radius;
    const double outer = shells_[node_of(row + 1)].radius;
    const double mix = (radius - inner) / (outer - inner);
    const auto cumulative = [&](std::size_t k) {
        return between(rows_[row * row_size + k], rows_[(row + 1) * row_size + k], mix);
    };
    std::size_t k = 0;
    for (std::size_t stride = row_intervals / 2; stride > 0; stride /= 2) {
        k += cumulative(k + stride) <= speed_quantile ? stride : 0;
    }
    const double within = (speed_quantile - cumulative(k)) / (cumulative(k + 1) - cumulative(k));
    return motion({radius, psi}, static_cast<double>(k) + within);
}

}  // namespace starstream::nbody
