#include "nbody/initial_conditions/gamma.hpp"

#include <cmath>
#include <numbers>

#include "common/maths.hpp"

namespace starstream::nbody {
namespace {

/// Beyond this x, the share is 1 to the last bit.
double far_tail(double s) { return s + 10 * std::sqrt(s) + 50; }

}  // namespace

double log_gamma(double s) {
    // Gamma(s + 1) = s Gamma(s) brings s to where five terms of Stirling's series leave 1e-17.
    double product = 1;
    while (s < 20) product *= s++;
    const double w = 1 / (s * s);
    const double series = (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w / 1188)))) / s;
    return (s - 0.5) * maths::log(s) - s + maths::log(std::sqrt(2 * std::numbers::pi) / product) + series;
}

double gamma_share(double s, double x) {
    if (!(x > 0)) return 0;
    if (x >= far_tail(s)) return 1;
    // x^s exp(-x) times the sum of x^k / Gamma(s + k + 1), whose terms are all positive.
    double term = 1;
    double sum = 1;
    for (int k = 1; term > 0x1p-60 * sum; ++k) {
        term *= x / (s + k);
        sum += term;
    }
    return sum * maths::exp(s * maths::log(x) - x - log_gamma(s + 1));
}

double gamma_quantile(double s, double share) {
    double low = 0;
    double high = far_tail(s);
    while (true) {
        const double middle = (low + high) / 2;
        if (middle == low || middle == high) return middle;
        (gamma_share(s, middle) < share ? low : high) = middle;
    }
}

}  // namespace starstream::nbody
