#include "nbody/initial_conditions/king.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace starstream::nbody {
namespace {

/// Each step is this share of the radius, or near the centre of the core's size.
constexpr double relative_step = 0.004;

/// k(W) = exp(W) erf(sqrt W) - sqrt(4 W / pi) (1 + 2 W / 3) and its derivatives by W, less a common factor.
/// The three are one series from its third, second and first term on, so nothing cancels.
Curve lowered_density(double w) {
    if (!(w > 0)) return {};
    const double first = std::sqrt(w);
    const double second = first * w * (2.0 / 3);
    double term = second;
    double rest = 0;
    for (int j = 2; term > 0x1p-56 * rest; ++j) {
        term *= w / (j + 0.5);
        rest += term;
    }
    return {rest, rest + second, rest + second + first};
}

}  // namespace

KingSphere::KingSphere(double w0) : central_density_(lowered_density(w0).value) {
    const double core = std::min(1.0, std::sqrt(w0));
    nodes_.push_back(node(0, w0, 0));
    while (true) {
        const Node last = nodes_.back();
        double width = relative_step * std::max(last.radius, core / 4);
        const bool ends = !(step(last, width).depth.value > 0);
        // Newton's method fits the last step to the zero of W.
        for (int pass = 0; ends && pass < 5; ++pass) {
            const Curve depth = step(last, width).depth;
            width -= depth.value / depth.slope;
        }
        nodes_.push_back(step(last, width));
        if (ends) return;
    }
}

// W'' + 2 W' / R = -9 k(W) / k(W0), in which W' / R tends to W'' at the centre.
KingSphere::Node KingSphere::node(double radius, double depth, double slope) const {
    const double source = -9 * lowered_density(depth).value / central_density_;
    return {radius, {depth, slope, radius > 0 ? source - 2 * slope / radius : source / 3}};
}

// The classical Runge-Kutta step.
KingSphere::Node KingSphere::step(const Node& from, double width) const {
    const auto advanced = [&](double by, const Curve& rates) {
        return node(from.radius + by, from.depth.value + by * rates.slope,
                    from.depth.slope + by * rates.curvature);
    };
    const Curve second = advanced(width / 2, from.depth).depth;
    const Curve third = advanced(width / 2, second).depth;
    const Curve fourth = advanced(width, third).depth;
    return advanced(width, (1.0 / 6) * (from.depth + 2 * (second + third) + fourth));
}

double KingSphere::mass() const {
    return -4 * std::numbers::pi / 9 * tidal_radius() * tidal_radius() * nodes_.back().depth.slope;
}

Curve KingSphere::density(double radius) const {
    if (!(radius < tidal_radius())) return {};
    const auto outer = std::ranges::upper_bound(nodes_, radius, {}, &Node::radius);
    const Node& inner = outer[-1];
    const double width = outer->radius - inner.radius;
    const double t = (radius - inner.radius) / width;
    // Hermite's cubic, from the values and the slopes at the interval's ends.
    const auto cubic = [&](double a, double a_slope, double b, double b_slope) {
        return a + t * t * (3 - 2 * t) * (b - a) + width * t * (1 - t) * ((1 - t) * a_slope - t * b_slope);
    };
    const Curve& a = inner.depth;
    const Curve& b = outer->depth;
    const Curve w = node(radius, cubic(a.value, a.slope, b.value, b.slope),
                         cubic(a.slope, a.curvature, b.slope, b.curvature))
                        .depth;
    const Curve k = (1 / central_density_) * lowered_density(w.value);
    return {k.value, k.slope * w.slope, k.curvature * w.slope * w.slope + k.slope * w.curvature};
}

}  // namespace starstream::nbody
