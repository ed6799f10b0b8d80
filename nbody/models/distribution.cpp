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

/// The mean square speed at each node by Jeans's equation: 3 / rho times the integral of rho d psi.
std::vector<double> jeans_mean_squares(const Profile& profile, std::span<const WellNode> well) {
    std::vector<double> squares(well.size());
    double pressure = 0;
    double outer = 0;
    for (std::size_t i = well.size(); i-- > 0;) {
        const double density = profile.density(well[i].radius).value;
        pressure += well[i].drop * (density + outer) / 2;
        squares[i] = density > 0 ? 3 * pressure / density : 0;
        outer = density;
    }
    return squares;
}

double negative_share_of(std::span<const double> weights) {
    double negative = 0;
    double total = 0;
    for (const double weight : weights) {
        negative -= std::min(weight, 0.0);
        total += std::abs(weight);
    }
    return total > 0 ? negative / total : 0;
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

Distribution::Distribution(const Profile& profile, std::span<const WellNode> well, Speeds speeds)
    : top_fraction_(profile.tapered() ? 1 : speed_cap), masses_(enclosed_masses(profile, well)) {
    const std::size_t last = node_at(well, profile.bound());
    masses_.resize(last + 1);
    const std::optional<double> edge = profile.edge();
    const double least_psi = edge ? well[node_at(well, *edge)].psi : 0;
    for (const WellNode& node : well.first(last + 1)) shells_.push_back({node.radius, node.psi - least_psi});

    const std::vector<double> f = eddington(profile, well);
    if (!(masses_.back() > 0) || !std::ranges::all_of(f, [](double value) { return std::isfinite(value); })) {
        throw InputError("the dwarf's masses and lengths give no positive, finite density");
    }
    const std::vector<double> whole_f = with_kink(f, profile, well);
    const std::vector<double> mean_squares = jeans_mean_squares(profile, well);
    const double kink = profile.shape().kink().value_or(0);
    for (std::size_t row = 0; row * nodes_per_row < last + nodes_per_row; ++row) {
        const std::size_t node = std::min(row * nodes_per_row, last);
        std::vector<double> row_weights = weights(node, well, f);
        const double negative = negative_share_of(row_weights);
        const double mass = masses_[std::min(node + nodes_per_row, last)] - masses_[node];
        negative_share_ += negative * mass / masses_.back();
        if (speeds == Speeds::balanced && (negative > 0 || well[node].radius < kink)) {
            row_weights = weights(node, well, whole_f);
            balance(row_weights, mean_squares[node] / (2 * shells_[node].energy));
        }
        add_row(row_weights);
    }
}

// The rows crowd towards zero speed, where the distribution peaks in a cusp.
double Distribution::speed_fraction(double position) const {
    const double s = position / row_intervals;
    return top_fraction_ * s * s;
}

std::vector<double> Distribution::weights(std::size_t node, std::span<const WellNode> well,
                                          std::span<const double> f) const {
    std::vector<double> weights(row_size);
    std::size_t above = node;
    for (std::size_t k = 1; k < row_size; ++k) {
        const double q = speed_fraction(static_cast<double>(k));
        const double energy = well[node].psi - shells_[node].energy * q * q;
        while (above + 2 < well.size() && well[above + 1].psi > energy) ++above;
        const double t = std::min((well[above].psi - energy) / well[above].drop, 1.0);
        // q^2 f dq, with dq in proportion to k.
        weights[k] = q * q * static_cast<double>(k) * between(f[above], f[above + 1], t);
    }
    return weights;
}

void Distribution::balance(std::span<double> weights, double mean_square) const {
    // A negative weight is taken from the slower speeds next to it.
    double owed = 0;
    for (std::size_t k = row_size; k-- > 0;) {
        const double left = weights[k] + owed;
        weights[k] = std::max(left, 0.0);
        owed = std::min(left, 0.0);
    }
    // A factor linear in q^2 sets the mean square and, unlike a scaling of the speeds, unbinds no body.
    // It is repeated because it may not fall below a half.
    const auto square = [this](std::size_t k) {
        const double q = speed_fraction(static_cast<double>(k));
        return q * q;
    };
    for (int pass = 0; pass < 16; ++pass) {
        double total = 0;
        double second = 0;
        double fourth = 0;
        for (std::size_t k = 0; k < row_size; ++k) {
            total += weights[k];
            second += weights[k] * square(k);
            fourth += weights[k] * square(k) * square(k);
        }
        const double mean = second / total;
        const double tilt = (mean_square - mean) / (fourth / total - mean * mean);
        if (!std::isfinite(tilt) || std::abs(mean_square - mean) < 1e-4 * mean) return;
        for (std::size_t k = 0; k < row_size; ++k)
            weights[k] *= std::max(1 + tilt * (square(k) - mean), 0.5) / total;
    }
}

void Distribution::add_row(std::span<const double> weights) {
    const std::size_t start = rows_.size();
    rows_.push_back(0);
    for (std::size_t k = 1; k < row_size; ++k)
        rows_.push_back(rows_.back() + std::abs(weights[k - 1]) + std::abs(weights[k]));
    // Where the density ends f is 0 and so are the speeds: any row will do.
    const double total = rows_.back();
    for (std::size_t k = 0; k < row_size; ++k) {
        rows_[start + k] = total > 0 ? rows_[start + k] / total : static_cast<double>(k) / row_intervals;
    }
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
