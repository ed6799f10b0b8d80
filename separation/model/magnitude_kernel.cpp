#include "separation/model/magnitude_kernel.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "common/maths.hpp"
#include "separation/model/coordinates.hpp"

namespace starstream::separation {
namespace {

// Magnitudes.
constexpr double half_range = 1.8;
constexpr double plain_width = 0.6;
constexpr double modfit_near_width = 0.36;
constexpr double modfit_least_width = 0.76;
constexpr double modfit_width_range = 0.52;

struct LegendreNode {
    double x;
    double weight;
};

/// Node `index` of the Gauss-Legendre rule, from the right. The weight takes the slope from before the
/// last Newton step, as the original's does: exact weights would move integrals by up to 1e-10.
LegendreNode legendre_node(int order, int index) {
    double x = maths::cos(std::numbers::pi * (index + 0.75) / (order + 0.5));
    while (true) {
        double value = 1;
        double previous = 0;
        for (int degree = 1; degree <= order; ++degree) {
            const double next = ((2.0 * degree - 1) * x * value - (degree - 1.0) * previous) / degree;
            previous = value;
            value = next;
        }
        const double slope = order * (x * value - previous) / (x * x - 1);
        const double before = x;
        x -= value / slope;
        if (std::abs(x - before) <= 3e-11) return {x, 2 / ((1 - x * x) * slope * slope)};
    }
}

double sharpness(double width) { return SEP_LOG2_E / (2 * width * width); }

/// The share of stars of this magnitude that the survey detects.
double efficiency(double magnitude) { return 0.9402 / (1 + maths::exp(1.6171 * (magnitude - 23.5877))); }

/// The share of turnoff stars that photometric errors leave in the colour selection. The polynomial is
/// negative beyond 86.4 kpc.
double colour_completeness(double distance) {
    constexpr std::array highest_first = {-2.41452056e-9, 7.82787167e-7, -1.01910181e-4, 6.7085766339e-3,
                                          -0.2283911259,  3.625633392,   -27.2234833,    570.50378859};
    double sum = 0;
    for (const double coefficient : highest_first) sum = sum * distance + coefficient;
    return sum / 532;
}

}  // namespace

MagnitudeKernel::MagnitudeKernel(int convolve, bool modfit) : modfit_(modfit) {
    const double shared_sharpness = sharpness(modfit ? modfit_near_width : plain_width);
    for (int index = 0; index < convolve; ++index) {
        const LegendreNode node = legendre_node(convolve, index);
        const double offset = half_range * node.x;
        const double ratio = maths::exp10(-offset / 5);
        SepPoint point = {ratio, offset, node.weight * ratio * ratio * ratio, offset * offset};
        if (!modfit || offset < 0) {
            point.weight = sep_point_weight(point, shared_sharpness);
            point.spread = 0;
        }
        points_.push_back(point);
    }
}

SepBlur MagnitudeKernel::at(double distance) const {
    const double magnitude = magnitude_at(distance);
    const double width =
        modfit_ ? modfit_least_width + modfit_width_range / (1 + maths::exp(12 - distance)) : plain_width;
    const double mean_width = modfit_ ? (modfit_near_width + width) / 2 : plain_width;
    const double completeness = efficiency(magnitude) * (modfit_ ? colour_completeness(distance) : 1);
    return {distance, magnitude, completeness / (mean_width * std::sqrt(2 * std::numbers::pi)),
            sharpness(width)};
}

double MagnitudeKernel::least_sharpness() const {
    return sharpness(modfit_ ? modfit_least_width + modfit_width_range : plain_width);
}

double MagnitudeKernel::greatest_sharpness() const {
    return sharpness(modfit_ ? modfit_least_width : plain_width);
}

}  // namespace starstream::separation
