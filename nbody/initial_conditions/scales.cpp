#include "nbody/initial_conditions/scales.hpp"

#include <algorithm>
#include <numbers>

#include "common/gauss_legendre.hpp"
#include "common/maths.hpp"
#include "nbody/key_checks.hpp"

namespace starstream::nbody {
namespace {

/// dM/dr of a Plummer sphere.
double plummer_shell(double r, double a, double mass) {
    const double s2 = r * r + a * a;
    return 3 * mass * a * a * r * r / (s2 * s2 * std::sqrt(s2));
}

/// M^2 / (2 |W|) for two concentric Plummer spheres, with W taken out to 1,000 of the larger radius.
double virial_radius(double a1, double a2, double m1, double m2) {
    static const std::vector<QuadratureNode> rule = gauss_legendre(16);
    const double end = 1000 * std::max(a1, a2);
    double binding = 0;
    double inner = 0;
    double outer = std::min(a1, a2);
    while (inner < end) {
        for (const QuadratureNode& node : rule) {
            const double r = inner + (outer - inner) * node.x;
            const double psi = m1 / std::sqrt(r * r + a1 * a1) + m2 / std::sqrt(r * r + a2 * a2);
            binding +=
                node.weight * (outer - inner) * psi * (plummer_shell(r, a1, m1) + plummer_shell(r, a2, m2));
        }
        inner = outer;
        outer = std::min(2 * outer, end);
    }
    return (m1 + m2) * (m1 + m2) / binding;
}

}  // namespace

double correct_timestep(double duration, double timestep) {
    return duration / std::ceil(duration / timestep);
}

double plummer_timestep(double mass, double radius) {
    return 0.01 * std::sqrt(4 * std::numbers::pi / 3 * (radius * radius * radius) / mass);
}

double plummer_mass_sum(double radius, double scale_radius, double mass, double step) {
    const KeyChecks check{"plummerTimestepIntegral"};
    check.positive("smalla", radius);
    check.positive("biga", scale_radius);
    check.positive("step", step);
    check.require(radius / step <= static_cast<double>(max_integral_terms), "step",
                  fmt::format("at least 'smalla' over the limit of {} terms", max_integral_terms), step);
    double sum = 0;
    double r = 0;
    while (r <= radius) {  // the rounding of the running radius decides the last term
        sum += plummer_shell(r, scale_radius, 1);
        r += step;
    }
    return mass * step * sum;
}

double softening_squared(double bodies, double a1, double a2, double m1, double m2, bool old_rule) {
    const double count = std::trunc(bodies);
    double softening = 0;
    if (old_rule) {
        softening = (m1 * a1 + m2 * a2) / (m1 + m2) / (10 * std::sqrt(count));
    } else {
        const KeyChecks check{"calculateEps2"};
        check.positive("radius 1", a1);
        check.positive("radius 2", a2);
        check.not_negative("mass 1", m1);
        check.not_negative("mass 2", m2);
        check.positive("mass 1 + mass 2", m1 + m2);
        softening = 0.98 * maths::pow(count, -0.26) * virial_radius(a1, a2, m1, m2);
    }
    return std::max(softening * softening, 0x1p-52);
}

}  // namespace starstream::nbody
