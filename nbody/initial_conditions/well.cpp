#include "nbody/initial_conditions/well.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "common/error.hpp"
#include "common/gauss_legendre.hpp"
#include "common/maths.hpp"

namespace starstream::nbody {
namespace {

using std::numbers::pi;

constexpr int intervals = 2048;
constexpr double inner_margin = 1e-4;
constexpr double outer_margin = 1e3;
constexpr double break_gap = 1e-12;
constexpr double widest_spread = 1e12;  // of the model's own lengths

/// Softening changes the pull by about (eps / r)^2, which is nothing beyond this many eps.
constexpr double softening_reach = 1e4;

std::vector<WellNode> make_grid(std::span<const Profile> profiles, double softening) {
    double least = std::numeric_limits<double>::infinity();
    double most = softening;
    for (const Profile& profile : profiles) {
        least = std::min(least, profile.finest_scale());
        most = std::max(most, profile.reach());
    }
    if (!(most / least <= widest_spread)) {
        throw InputError(
            fmt::format("the dwarf's lengths run from {:g} to {:g} kpc; the limit is a factor of {:g}", least,
                        most, widest_spread));
    }
    const double first = inner_margin * least;
    const double last = outer_margin * most;
    const double log_step = maths::log(last / first) / intervals;
    std::vector<double> radii;
    for (int i = 0; i <= intervals; ++i) radii.push_back(first * maths::exp(i * log_step));
    for (const Profile& profile : profiles) {
        radii.push_back(profile.bound());
        for (const double radius : profile.shape().breaks()) {
            if (radius < last)
                radii.insert(radii.end(), {radius * (1 - break_gap), radius * (1 + break_gap)});
        }
    }
    std::sort(radii.begin(), radii.end());
    radii.erase(std::unique(radii.begin(), radii.end()), radii.end());

    std::vector<WellNode> well(radii.size());
    for (std::size_t i = 0; i < radii.size(); ++i) well[i].radius = radii[i];
    return well;
}

/// The softened pull of one profile, as a sum over its shells.
class SoftenedPull {
public:
    SoftenedPull(const Profile& profile, double eps2, double last) : profile_(profile), eps2_(eps2) {
        // Octaves resolve the density. Most serve for every radius, so their shells are kept.
        edges_ = profile.shape().breaks();
        edges_.insert(edges_.end(), {0, profile.bound()});
        const double finest = std::min(std::sqrt(eps2), profile.finest_scale());
        for (int k = -1; std::ldexp(finest, k) < 4 * last; ++k) edges_.push_back(std::ldexp(finest, k));
        std::sort(edges_.begin(), edges_.end());
        for (std::size_t i = 1; i < edges_.size(); ++i) panels_.push_back(panel(edges_[i - 1], edges_[i]));
    }

    void add_to(WellNode& node) const {
        // The kernel changes quickly near the node, so distances from it that grow fourfold cut the panels.
        const double r = node.radius;
        std::vector<double> cuts;
        for (int k = 0; std::ldexp(std::sqrt(eps2_), k - 2) < r; k += 2) {
            const double distance = std::ldexp(std::sqrt(eps2_), k);
            cuts.insert(cuts.end(), {r - distance, r + distance});
        }
        if (cuts.size() > 2) cuts.push_back(r);
        std::sort(cuts.begin(), cuts.end());
        for (std::size_t i = 0; i < panels_.size(); ++i) {
            double inner = edges_[i];
            for (auto cut = std::ranges::upper_bound(cuts, inner); cut != cuts.end() && *cut < edges_[i + 1];
                 ++cut) {
                add(panel(inner, *cut), node);
                inner = *cut;
            }
            add(inner == edges_[i] ? panels_[i] : panel(inner, edges_[i + 1]), node);
        }
    }

private:
    struct Shell {
        double radius;
        double mass;
    };
    using Panel = std::array<Shell, 8>;

    [[nodiscard]] Panel panel(double inner, double outer) const {
        static const std::vector<QuadratureNode> rule = gauss_legendre(std::tuple_size_v<Panel>);
        Panel shells{};
        for (std::size_t i = 0; i < shells.size(); ++i) {
            const double s = inner + (outer - inner) * rule[i].x;
            shells[i] = {s, 4 * pi * s * s * profile_.density(s).value * (outer - inner) * rule[i].weight};
        }
        return shells;
    }

    /// A softened shell of unit mass and radius s has psi = 2 / (far + near) at r, where far and near
    /// are sqrt((r + s)^2 + eps^2) and sqrt((r - s)^2 + eps^2). This sums its derivatives.
    void add(const Panel& shells, WellNode& node) const {
        const double r = node.radius;
        for (const auto [s, mass] : shells) {
            if (mass == 0) continue;
            const double far = std::sqrt((r + s) * (r + s) + eps2_);
            const double near = std::sqrt((r - s) * (r - s) + eps2_);
            const double per_product = 1 / (far * near);
            const double per_both = 1 / (far + near);
            // The derivative of far + near. Inside the shell its terms cancel, so it is rationalised there.
            const double rise = per_product * (r >= s ? (r + s) * near + (r - s) * far
                                                      : 4 * r * s * eps2_ / ((s + r) * near + (s - r) * far));
            const double per_far = near * per_product;
            const double per_near = far * per_product;
            const double bend = eps2_ * (per_far * per_far * per_far + per_near * per_near * per_near);
            const double weight = 2 * mass * per_both * per_both;
            node.pull += weight * rise;
            node.pull_slope += weight * (bend - 2 * rise * rise * per_both);
        }
    }

    const Profile& profile_;
    double eps2_;
    std::vector<double> edges_;
    std::vector<Panel> panels_;
};

void add_pull(std::span<WellNode> well, const Profile& profile, double eps2) {
    const std::vector<double> masses = enclosed_masses(profile, well);
    std::size_t i = 0;
    if (const double softened = softening_reach * std::sqrt(eps2); softened > well.front().radius) {
        const SoftenedPull pull(profile, eps2, well.back().radius);
        for (; i < well.size() && well[i].radius < softened; ++i) pull.add_to(well[i]);
    }
    for (; i < well.size(); ++i) {
        const double r = well[i].radius;
        const double pull = masses[i] / (r * r);
        well[i].pull += pull;
        well[i].pull_slope += 4 * pi * profile.density(r).value - 2 * pull / r;
    }
}

/// psi at the last node, with the density beyond it taken as a power law.
double outermost_psi(std::span<const Profile> profiles, const WellNode& last) {
    const double r = last.radius;
    double psi = last.pull * r;
    for (const Profile& profile : profiles) {
        const Curve density = profile.density(r);
        if (!(density.value > 0)) continue;
        const double power = std::max(-r * density.slope / density.value, 3.0);
        psi += 4 * pi * r * r * density.value / (power - 2);
    }
    return psi;
}

}  // namespace

std::vector<double> enclosed_masses(const Profile& profile, std::span<const WellNode> well) {
    std::vector<double> masses;
    double inner = 0;
    double mass = 0;
    for (const WellNode& node : well) {
        mass += shell_mass([&](double r) { return profile.density(r); }, inner, node.radius);
        masses.push_back(mass);
        inner = node.radius;
    }
    return masses;
}

std::vector<WellNode> potential_well(std::span<const Profile> profiles, std::span<const double> eps2) {
    std::vector<WellNode> well = make_grid(profiles, std::sqrt(std::ranges::max(eps2)));
    for (std::size_t i = 0; i < profiles.size(); ++i) add_pull(well, profiles[i], eps2[i]);

    well.back().psi = well.back().drop = outermost_psi(profiles, well.back());
    for (std::size_t i = well.size() - 1; i > 0; --i) {
        WellNode& inner = well[i - 1];
        const WellNode& outer = well[i];
        const double width = outer.radius - inner.radius;
        // The trapezoid rule with its end correction.
        inner.drop =
            width * ((inner.pull + outer.pull) / 2 + width * (inner.pull_slope - outer.pull_slope) / 12);
        inner.psi = outer.psi + inner.drop;
    }
    return well;
}

}  // namespace starstream::nbody
