#include "nbody/initial_conditions/density.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/gauss_legendre.hpp"
#include "common/maths.hpp"
#include "nbody/initial_conditions/gamma.hpp"

namespace starstream::nbody {
namespace {

using std::numbers::pi;

/// The mass within r200 over r200^3: 200 times the critical density for H0 = 73.8 km/s/Mpc, times 4 pi / 3.
constexpr double virial_mass_per_cube = 0.568910904587397185;

/// A smooth core hands over to the NFW profile between r1 / blend_factor and r1 * blend_factor.
constexpr double blend_factor = 3;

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

/// ln(1 + x) - x / (1 + x): the NFW mass within x scale lengths, in units of 4 pi rho_s a^3.
double nfw_mass_shape(double x) {
    const double s = x / (1 + x);
    if (s > 0.05) return maths::log1p(x) - s;
    double series = 0;  // ln(1 + x) = -ln(1 - s)
    for (int k = 14; k >= 2; --k) series = 1.0 / k + s * series;
    return s * s * series;
}

}  // namespace

double r200(const Dwarf& dwarf) { return maths::cbrt(dwarf.mass / virial_mass_per_cube); }

double shell_mass(const DensityFunction& density, double inner, double outer) {
    static const std::vector<QuadratureNode> rule = gauss_legendre(10);
    double sum = 0;
    for (const QuadratureNode& node : rule) {
        const double r = inner + (outer - inner) * node.x;
        sum += node.weight * r * r * density(r).value;
    }
    return 4 * pi * (outer - inner) * sum;
}

Density::Density(const Dwarf& dwarf, Level level, bool smooth_core)
    : dwarf_(dwarf), level_(level), smooth_core_(smooth_core) {
    const double a = dwarf.scale_length;
    scale_density_ = dwarf.mass / (4 * pi * a * a * a);
    switch (dwarf.kind) {
        case DwarfKind::plummer:
            scale_density_ *= 3;
            break;
        case DwarfKind::general_hernquist:
            scale_density_ *= 2;
            break;
        case DwarfKind::nfw:
        case DwarfKind::cored:
            set_up_halo();
            break;
        case DwarfKind::einasto: {
            const double s = 3 * dwarf.n;
            einasto_depth_ = gamma_quantile(s, 0.5);
            scale_density_ *= maths::exp(s * maths::log(einasto_depth_) - log_gamma(s)) / dwarf.n;
            break;
        }
        case DwarfKind::king: {
            const double mass = king_.emplace(dwarf.w0).mass();
            const double r0 = core_radius();
            scale_density_ = dwarf.mass / (mass * r0 * r0 * r0);
            breaks_.push_back(a);
            break;
        }
    }
}

void Density::set_up_halo() {
    const double a = dwarf_.scale_length;
    double virial_shape = nfw_mass_shape(r200(dwarf_) / a);
    double core_over_scale = 0;
    if (dwarf_.kind == DwarfKind::cored) {
        const double x1 = dwarf_.r1 / a;
        const double y1 = dwarf_.r1 / dwarf_.rc;
        const double size = dwarf_.rc / a;
        core_over_scale = (1 + y1 * y1) / (x1 * (1 + x1) * (1 + x1));  // makes the density continuous
        // Up to 1.93 `mass` is the cored halo's own within r200, and later that of the NFW halo around it.
        if (level_ < 94)
            virial_shape += core_over_scale * size * size * size * core_mass_shape(y1) - nfw_mass_shape(x1);
        if (!smooth_core_) breaks_.push_back(dwarf_.r1);
    }
    scale_density_ /= virial_shape;
    core_density_ = core_over_scale * scale_density_;
    if (const double t = dwarf_.rcut; t > 0) {
        taper_density_ = halo(t).value;
        taper_power_ = t / taper_width() - (a + 3 * t) / (a + t);  // continues the NFW profile's slope
        breaks_.push_back(t);
    }
}

double Density::taper_width() const { return 0.3 * dwarf_.rcut; }

Curve Density::halo(double r) const {
    if (const double t = dwarf_.rcut; t > 0 && r > t) {
        const double value =
            taper_density_ * maths::exp(taper_power_ * maths::log(r / t) - (r - t) / taper_width());
        return from_log_slope(value, taper_power_ / r - 1 / taper_width(), -taper_power_ / (r * r));
    }
    const Curve outer = cusp(scale_density_, r, dwarf_.scale_length, 2);
    const double blend = smooth_core_ ? blend_factor : 1;
    if (dwarf_.kind != DwarfKind::cored || r > dwarf_.r1 * blend) return outer;
    const double y = r / dwarf_.rc;
    const Curve core = flat_centre(core_density_ / (1 + y * y), r, dwarf_.rc, 2);
    if (r <= dwarf_.r1 / blend) return core;
    return core + handover(r, dwarf_.r1) * (outer - core);
}

Curve Density::at(double r) const {
    const double a = dwarf_.scale_length;
    if (dwarf_.kind == DwarfKind::plummer) {
        const double u = a * a / (r * r + a * a);
        return flat_centre(scale_density_ * u * u * std::sqrt(u), r, a, 5);
    }
    if (dwarf_.kind == DwarfKind::general_hernquist) return cusp(scale_density_, r, a, 3);
    if (dwarf_.kind == DwarfKind::einasto) {
        const double power = 1 / dwarf_.n;
        const double u = einasto_depth_ * maths::exp(power * maths::log(r / a));
        return from_log_slope(scale_density_ * maths::exp(-u), -power * u / r,
                              power * (1 - power) * u / (r * r));
    }
    if (king_) {
        const double per_r0 = king_->tidal_radius() / a;
        const Curve shape = king_->density(r * per_r0);
        return scale_density_ * Curve{shape.value, shape.slope * per_r0, shape.curvature * per_r0 * per_r0};
    }
    return halo(r);
}

double Density::mass_within(double r) const {
    if (king_ && r >= dwarf_.scale_length) return dwarf_.mass;
    return mass_within(r, [this](double s) { return at(s); });
}

double Density::mass_within(double r, const DensityFunction& density) const {
    double mass = 0;
    double inner = 0;
    double outer = std::min(finest_scale(), r) / 4096;  // an Einasto profile is not smooth at the centre
    while (inner < r && outer > inner) {
        if (const auto next = std::ranges::upper_bound(breaks_, inner); next != breaks_.end())
            outer = std::min(outer, *next);
        mass += shell_mass(density, inner, outer);
        inner = outer;
        outer = std::min(1.25 * outer, r);
    }
    return mass;
}

double Density::core_radius() const {
    if (king_) return dwarf_.scale_length / king_->tidal_radius();
    return dwarf_.kind == DwarfKind::cored ? dwarf_.rc : dwarf_.scale_length;
}

double Density::finest_scale() const {
    const double a = dwarf_.scale_length;
    if (dwarf_.kind == DwarfKind::einasto)  // where the density goes as r^-2
        return a * std::min(1.0, maths::pow(2 * dwarf_.n / einasto_depth_, dwarf_.n));
    const double scale = std::min({a, core_radius(), breaks_.empty() ? a : breaks_.front()});
    return dwarf_.kind == DwarfKind::cored ? std::min(scale, dwarf_.r1) : scale;
}

std::optional<double> Density::kink() const {
    if (dwarf_.kind != DwarfKind::cored || smooth_core_) return std::nullopt;
    return dwarf_.r1;
}

double Density::default_bound(double scale_sum) const {
    const double a = dwarf_.scale_length;
    const bool by_share = level_ >= 97;
    switch (dwarf_.kind) {
        case DwarfKind::plummer:
            return by_share ? 38.71369177075227 * a : 50 * scale_sum;  // 99.9% of the mass
        case DwarfKind::general_hernquist:
            return by_share ? 198.49874371066198 * a : 50 * scale_sum;  // 99%
        case DwarfKind::einasto:
            return a * maths::pow(gamma_quantile(3 * dwarf_.n, 0.999) / einasto_depth_, dwarf_.n);
        case DwarfKind::king:
            return a;
        case DwarfKind::nfw:
        case DwarfKind::cored:
            break;
    }
    if (dwarf_.rcut == 0) return 5 * r200(dwarf_);
    if (!by_share) return 5.5 * dwarf_.rcut;
    return dwarf_.rcut + taper_width() * maths::log(1e7 * taper_density_ / scale_density_);
}

}  // namespace starstream::nbody
