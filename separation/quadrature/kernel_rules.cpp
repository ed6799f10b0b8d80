#include "separation/quadrature/kernel_rules.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "common/maths.hpp"
#include "separation/quadrature/gauss_rule.hpp"

namespace starstream::separation {
namespace {

/// A longer rule saves little, and takes long to find.
constexpr std::size_t longest_rule = 40;

/// The ellipses' rho. Weights that vary are singular at the ratio 0, which rho = 4.9 reaches.
constexpr std::array<double, SEP_ELLIPSES> fixed_rhos = {2.2, 4, 8};
constexpr std::array<double, SEP_ELLIPSES> varying_rhos = {2, 3, 4.5};

double log2(double x) { return maths::log(x) * SEP_LOG2_E; }

/// The points' ratios, and their weights in a kernel of this sharpness.
std::vector<WeightedPoint> atoms_of(std::span<const SepPoint> points, double sharpness) {
    std::vector<WeightedPoint> atoms;
    for (const SepPoint& point : points) atoms.push_back({point.ratio, sep_point_weight(point, sharpness)});
    return atoms;
}

SepRun run_of(std::span<const SepPoint> points, double sharpness) {
    double weight = 0;
    double first = 0;
    double second = 0;
    for (const WeightedPoint& atom : atoms_of(points, sharpness)) {
        weight += atom.weight;
        first += atom.weight * atom.position;
        second += atom.weight * atom.position * atom.position;
    }
    return {log2(weight), first / weight, second / weight};
}

SepEllipse ellipse_of(double rho) {
    const double minor = (rho - 1 / rho) / 2;
    return {(rho + 1 / rho) / 2, minor * minor, 1 / (2 * log2(rho))};
}

/// The most that -offset^2 reaches within the side's largest ellipse. The offset's imaginary part is
/// 5 / ln 10 times the ratio's argument, which is greatest along the tangent from 0.
double greatest_negative_spread(const SepSide& side) {
    const SepEllipse& ellipse = side.ellipses[SEP_ELLIPSES - 1];
    const double centre = side.centre / side.radius;
    const double tangent =
        std::sqrt(ellipse.minor_squared / (centre * centre - ellipse.major * ellipse.major));
    const double offset = 5 / std::numbers::ln10 * maths::atan(tangent);
    return offset * offset;
}

/// Appends the side's plain points and its rules to `table`.
SepSide add_side(std::span<const SepPoint> points, const MagnitudeKernel& kernel,
                 std::vector<SepPoint>& table) {
    const double least = std::min(points.front().ratio, 1.0);
    const double greatest = std::max(points.back().ratio, 1.0);
    const bool varies = points.front().spread != 0;
    SepSide side{};
    side.centre = (greatest + least) / 2;
    side.radius = (greatest - least) / 2;
    side.log_weight = run_of(points, kernel.least_sharpness()).log_weight;
    std::ranges::transform(varies ? varying_rhos : fixed_rhos, side.ellipses, ellipse_of);
    side.margin = 3;
    if (varies) {
        // A narrower kernel has less weight on the side, and more off the real axis.
        side.margin +=
            side.log_weight - run_of(points, kernel.greatest_sharpness()).log_weight +
            (kernel.greatest_sharpness() - kernel.least_sharpness()) * greatest_negative_spread(side);
    }
    side.first = static_cast<ss_u32>(table.size());
    side.count = static_cast<ss_u32>(points.size());
    side.longest = static_cast<ss_u32>(std::min(longest_rule, points.size() / 3 * 2));
    side.varies = varies ? 1 : 0;

    for (SepPoint point : points) {
        point.weight = sep_point_weight(point, kernel.least_sharpness());
        table.push_back(point);
    }
    const JacobiMatrix matrix(atoms_of(points, kernel.least_sharpness()), side.longest);
    for (std::size_t order = 2; order <= side.longest; order += 2) {
        for (const WeightedPoint& node : matrix.rule(order)) {
            const double offset = -5 * maths::log10(node.position);
            table.push_back({node.position, offset, node.weight, varies ? offset * offset : 0});
        }
    }
    return side;
}

}  // namespace

KernelRules kernel_rules(const MagnitudeKernel& kernel) {
    const std::span<const SepPoint> points = kernel.points();
    KernelRules result;
    result.rules.sides[0] = add_side(points.first(points.size() / 2), kernel, result.points);
    result.rules.sides[1] = add_side(points.last(points.size() / 2), kernel, result.points);
    for (std::size_t run = 0; run < SEP_RUNS; ++run) {
        const std::span<const SepPoint> members = points.subspan(
            run * points.size() / SEP_RUNS, std::max<std::size_t>(1, points.size() / SEP_RUNS));
        result.rules.runs[run] = run_of(members, kernel.greatest_sharpness());
    }
    result.rules.sharpness = kernel.least_sharpness();
    return result;
}

}  // namespace starstream::separation
