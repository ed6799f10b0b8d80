#include "nbody/models/profile.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/gauss_legendre.hpp"
#include "common/maths.hpp"

namespace starstream::nbody {
namespace {

using std::numbers::pi;

/// The mass within r200 over r200^3: 200 times the critical density for H0 = 73.8 km/s/Mpc, times 4 pi / 3.
constexpr double virial_mass_per_cube = 0.568910904587397185;

constexpr double bound_in_scales = 50;
constexpr double bound_in_r200 = 5;

/// A smooth core hands over to the NFW profile between r1 / blend_factor and r1 * blend_factor.
constexpr double blend_factor = 3;

Curve operator*(const Curve& a, const Curve& b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope,
            a.curvature * b.value + 2 * a.slope * b.slope + a.value * b.curvature};
}
Curve operator+(const Curve& a, const Curve& b) {
    return {a.value + b.value, a.slope + b.slope, a.curvature + b.curvature};
}
Curve operator-(const Curve& a, const Curve& b) {
    return {a.value - b.value, a.slope - b.slope, a.curvature - b.curvature};
}

/// From a value, its logarithm's slope g and the slope of g.
Curve from_log_slope(double value, double g, double g_slope) {
    return {value, value * g, value * (g * g + g_slope)};
}

/// A density that is `value` at r and goes as (r^2 + a^2)^(-power / 2).
Curve flat_centre(double value, double r, double a, double power) {
    const double per_s2 = 1 / (r * r + a * a);
    return from_log_slope(value, -power * r * per_s2, power * (r * r - a * a) * per_s2 * per_s2);
}

/// rho_s / (x (1 + x)^power), with x = r / a.
Curve cusp(double scale_density, double r, double a, int power) {
    const double inner = 1 / r;
    const double outer = 1 / (r + a);
    double value = scale_density * a * inner;
    for (int i = 0; i < power; ++i) value *= a * outer;
    return from_log_slope(value, -inner - power * outer, inner * inner + power * outer * outer);
}

/// Rises from 0 to 1 in ln r around r1, with two continuous derivatives.
Curve handover(double r, double r1) {
    const double per_width = 0.5 / maths::log(blend_factor);
    const double t = 0.5 + per_width * maths::log(r / r1);
    const double rate = per_width / r;
    const double slope = 30 * t * t * (1 - t) * (1 - t) * rate;
    return {t * t * t * (10 + t * (6 * t - 15)), slope,
            60 * t * (1 - t) * (1 - 2 * t) * rate * rate - slope / r};
}

/// y - arctan y.
double core_mass_shape(double y) {
    if (y > 0.1) return y - maths::atan(y);
    double series = 0;
    for (int k = 19; k >= 3; k -= 2) series = 1.0 / k - y * y * series;
    return y * y * y * series;
}

}  // namespace

double nfw_mass_shape(double x) {
    const double s = x / (1 + x);
    if (s > 0.05) return maths::log1p(x) - s;
    double series = 0;  // ln(1 + x) = -ln(1 - s)
    for (int k = 14; k >= 2; --k) series = 1.0 / k + s * series;
    return s * s * series;
}

Profile::Profile(const Dwarf& dwarf, double scale_sum, bool taper, bool smooth_core)
    : dwarf_(dwarf), taper_(taper), smooth_core_(smooth_core) {
    const double a = dwarf.scale_length;
    const double per_volume = dwarf.mass / (4 * pi * a * a * a);
    if (dwarf.kind == DwarfKind::plummer || dwarf.kind == DwarfKind::general_hernquist) {
        bound_ = bound_in_scales * scale_sum;
        scale_density_ = (dwarf.kind == DwarfKind::plummer ? 3 : 2) * per_volume;
        body_mass_ = dwarf.mass;
        if (taper) scale_density_ *= dwarf.mass / mass_within_bound();
        return;
    }
    const double r200 = maths::cbrt(dwarf.mass / virial_mass_per_cube);
    bound_ = bound_in_r200 * r200;
    if (dwarf.kind == DwarfKind::nfw) {
        scale_density_ = per_volume / nfw_mass_shape(r200 / a);
    } else {
        const double x1 = dwarf.r1 / a;
        const double y1 = dwarf.r1 / dwarf.rc;
        const double core_size = dwarf.rc / a;
        const double ratio = x1 * (1 + x1) * (1 + x1) / (1 + y1 * y1);  // makes the density continuous
        core_density_ = per_volume / (ratio * (nfw_mass_shape(r200 / a) - nfw_mass_shape(x1)) +
                                      core_size * core_size * core_size * core_mass_shape(y1));
        scale_density_ = ratio * core_density_;
    }
    body_mass_ = mass_within_bound();
}

Curve Profile::untapered(double r) const {
    const double a = dwarf_.scale_length;
    if (dwarf_.kind == DwarfKind::plummer) {
        const double u = a * a / (r * r + a * a);
        return flat_centre(scale_density_ * u * u * std::sqrt(u), r, a, 5);
    }
    const Curve outer = cusp(scale_density_, r, a, dwarf_.kind == DwarfKind::general_hernquist ? 3 : 2);
    const double blend = smooth_core_ ? blend_factor : 1;
    if (dwarf_.kind != DwarfKind::cored || r > dwarf_.r1 * blend) return outer;
    const double y = r / dwarf_.rc;
    const Curve core = flat_centre(core_density_ / (1 + y * y), r, dwarf_.rc, 2);
    if (r <= dwarf_.r1 / blend) return core;
    return core + handover(r, dwarf_.r1) * (outer - core);
}

Curve Profile::density(double r) const {
    if (!taper_) return untapered(r);
    if (r >= bound_) return {};
    // (1 - (r / bound)^4)^3 spares the inner parts, and ends gently enough for a finite f(E).
    const double x = r / bound_;
    const Curve root = {1 - x * x * x * x, -4 * x * x * x / bound_, -12 * x * x / (bound_ * bound_)};
    return untapered(r) * (root * root * root);
}

double Profile::shell_mass(double inner, double outer) const {
    static const std::vector<QuadratureNode> rule = gauss_legendre(10);
    double sum = 0;
    for (const QuadratureNode& node : rule) {
        const double r = inner + (outer - inner) * node.x;
        sum += node.weight * r * r * density(r).value;
    }
    return 4 * pi * (outer - inner) * sum;
}

double Profile::mass_within_bound() const {
    double mass = 0;
    double inner = 0;
    double outer = finest_scale() / 4;
    while (inner < bound_ && outer > inner) {
        if (const auto radius = kink(); radius && inner < *radius) outer = std::min(outer, *radius);
        mass += shell_mass(inner, outer);
        inner = outer;
        outer = std::min(1.5 * outer, bound_);
    }
    return mass;
}

double Profile::finest_scale() const {
    const double scale = std::min(dwarf_.scale_length, bound_);
    return dwarf_.kind == DwarfKind::cored ? std::min({scale, dwarf_.r1, dwarf_.rc}) : scale;
}

std::optional<double> Profile::kink() const {
    if (dwarf_.kind != DwarfKind::cored || smooth_core_) return std::nullopt;
    return dwarf_.r1;
}

}  // namespace starstream::nbody
