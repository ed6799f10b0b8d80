#include "nbody/models/well.hpp"

#include <fmt/core.h>

#include <algorithm>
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
constexpr double widest_spread = 1e12;  // of the model's own lengths

/// Softening changes the pull by about (eps / r)^2, which is nothing beyond this many eps.
constexpr double softening_reach = 1e4;

std::vector<WellNode> make_grid(std::span<const Profile> profiles, double softening) {
    double least = std::numeric_limits<double>::infinity();
    double most = softening;
    for (const Profile& profile : profiles) {
        least = std::min(least, profile.finest_scale());
        most = std::max(most, profile.bound());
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
        if (const auto kink = profile.kink(); kink && *kink < last) {
            radii.insert(radii.end(), {*kink * (1 - 1e-12), *kink * (1 + 1e-12)});
        }
    }
    std::sort(radii.begin(), radii.end());
    radii.erase(std::unique(radii.begin(), radii.end()), radii.end());

    std::vector<WellNode> well(radii.size());
    for (std::size_t i = 0; i < radii.size(); ++i) well[i].radius = radii[i];
    return well;
}

/// Panel edges for an integral over the shells that pull at r: octaves, which resolve the densities,
/// and octaves of the distance from r, which resolve the softened kernel.
std::vector<double> panel_edges(std::span<const Profile> profiles, double r, double softening, double last) {
    std::vector<double> edges = {0, r};
    double finest = softening;
    for (const Profile& profile : profiles) {
        finest = std::min(finest, profile.finest_scale());
        edges.push_back(profile.bound());
        if (const auto kink = profile.kink()) edges.push_back(*kink);
    }
    for (int k = -1; std::ldexp(finest, k) < 4 * last; ++k) edges.push_back(std::ldexp(finest, k));
    for (int k = 0; std::ldexp(softening, k) < r; ++k) {
        edges.insert(edges.end(), {r - std::ldexp(softening, k), r + std::ldexp(softening, k)});
    }
    std::sort(edges.begin(), edges.end());
    return edges;
}

/// A softened shell of unit mass and radius s has psi = 2 / (far + near) at r, where far and near
/// are sqrt((r + s)^2 + eps^2) and sqrt((r - s)^2 + eps^2). This sums its derivatives over the shells.
void soften(WellNode& node, std::span<const Profile> profiles, double eps2, double last) {
    static const std::vector<QuadratureNode> rule = gauss_legendre(8);
    const double r = node.radius;
    const std::vector<double> edges = panel_edges(profiles, r, std::sqrt(eps2), last);
    node.pull = node.pull_slope = 0;
    for (std::size_t panel = 1; panel < edges.size(); ++panel) {
        const double width = edges[panel] - edges[panel - 1];
        for (const QuadratureNode& point : rule) {
            const double s = edges[panel - 1] + width * point.x;
            double density = 0;
            for (const Profile& profile : profiles) density += profile.density(s).value;
            const double far = std::sqrt((r + s) * (r + s) + eps2);
            const double near = std::sqrt((r - s) * (r - s) + eps2);
            const double both = far + near;
            // The derivative of `both`. Inside the shell its two terms cancel, so it is rationalised there.
            const double rise = r >= s ? (r + s) / far + (r - s) / near
                                       : 4 * r * s * eps2 / (far * near * ((s + r) * near + (s - r) * far));
            const double bend = eps2 / (far * far * far) + eps2 / (near * near * near);
            const double weight = 8 * pi * s * s * density * width * point.weight / (both * both);
            node.pull += weight * rise;
            node.pull_slope += weight * (bend - 2 * rise * rise / both);
        }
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
        mass += profile.shell_mass(inner, node.radius);
        masses.push_back(mass);
        inner = node.radius;
    }
    return masses;
}

std::vector<WellNode> potential_well(std::span<const Profile> profiles, double eps2) {
    std::vector<WellNode> well = make_grid(profiles, std::sqrt(eps2));
    for (const Profile& profile : profiles) {
        const std::vector<double> masses = enclosed_masses(profile, well);
        for (std::size_t i = 0; i < well.size(); ++i) {
            const double r = well[i].radius;
            const double pull = masses[i] / (r * r);
            well[i].pull += pull;
            well[i].pull_slope += 4 * pi * profile.density(r).value - 2 * pull / r;
        }
    }
    for (WellNode& node : well) {
        if (node.radius < softening_reach * std::sqrt(eps2)) soften(node, profiles, eps2, well.back().radius);
    }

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
