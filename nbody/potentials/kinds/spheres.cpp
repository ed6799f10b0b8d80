// A name with a space is a form that only workunits have. Its Phi ignores the least radius.
#include "nbody/potentials/kinds/spheres.h"

#include <numbers>

#include "common/maths.hpp"
#include "nbody/potentials/kinds/disks.h"
#include "nbody/potentials/kinds/families.hpp"

namespace starstream::nbody {
namespace {

double plummer(const SsPart& p, const Table& /*none*/, Vec3 x) {
    return -p.mass / std::sqrt(dot(x, x) + p.a2);
}
double hernquist(const SsPart& p, const Table& /*none*/, Vec3 x) {
    return -p.mass / (nonzero_radius(x) + p.a);
}

SsPart cut_hernquist_constants(Values v) {
    SsPart p = mass_and_scale<ss_formula_cut_hernquist>(v);
    const double c = p.edge = v[2];
    const double inside = p.mass * (c / (c + p.a)) * (c / (c + p.a));
    p.tail = inside * p.a / (c + p.a);
    p.total_mass = inside + p.tail * maths::exp(-2);
    return p;
}

double cut_hernquist(const SsPart& p, const Table& /*none*/, Vec3 x) {
    const double inner = std::min(length(x), p.edge);
    const double outer = std::max(length(x), p.edge);
    const double u = 2 * outer / p.edge;
    const double lacking = p.tail * maths::exp(-u) * ss_scaled_exponential_integral(2, u);
    return (lacking - p.total_mass) / outer + p.mass / (p.edge + p.a) - p.mass / (inner + p.a);
}

double jaffe(const SsPart& p, const Table& /*none*/, Vec3 x) {
    return -p.mass / p.a * maths::log1p(p.a / nonzero_radius(x));
}

double isochrone(const SsPart& p, const Table& /*none*/, Vec3 x) {
    return -p.mass / (p.a + std::sqrt(dot(x, x) + p.a2));
}

double exponential(const SsPart& p, const Table& /*none*/, Vec3 x) {
    const double r = nonzero_radius(x);
    const double t = maths::tanh(r / (2 * p.a));  // 1 - exp(-r / a) = 2 t / (1 + t), which does not cancel
    return -2 * p.mass * t / ((1 + t) * r);
}

double wilkinson_evans(const SsPart& p, const Table& /*none*/, Vec3 x) {
    const double u = p.a / nonzero_radius(x);
    return -p.mass / p.a * maths::log1p(u + u * u / (1 + std::sqrt(1 + u * u)));
}

SsPart allen_santillan_constants(Values v) {
    SsPart p = mass_and_scale<ss_formula_allen_santillan>(v);
    p.shape = v[2] - 1;
    p.edge = v[3];
    return p;
}

double allen_santillan(const SsPart& p, const Table& /*none*/, Vec3 x) {
    const double r = nonzero_radius(x);
    const double w = maths::pow(std::min(r, p.edge) / p.a, p.shape);
    const double last = maths::pow(p.edge / p.a, p.shape);
    const double rise = p.shape == 0 ? maths::log(p.edge / std::min(r, p.edge)) / 2
                                     : (maths::log1p(last) - maths::log1p(w)) / p.shape;
    return -p.mass / p.a * (rise + last / (1 + last) * p.edge / std::max(r, p.edge));
}

SsPart ninkovic_constants(Values v) {
    const double a = v[1];
    SsPart p = scaled_constants(ss_formula_ninkovic, 4 * std::numbers::pi / 3 * v[0] * a * a * a, a);
    p.edge = v[2];
    // Formed as in the density, which is then exactly 0 beyond the edge.
    const double s = p.edge / a;
    p.shape = 1 / (1 + s * s * s);
    return p;
}

/// The mass within r over r, and the shells outside it.
double ninkovic(const SsPart& p, const Table& /*none*/, Vec3 x) {
    const auto shells = [&](double s) {
        return maths::log((s * s - s + 1) / ((s + 1) * (s + 1))) / 6 +
               maths::atan((2 * s - 1) * std::numbers::inv_sqrt3) * std::numbers::inv_sqrt3 -
               p.shape * s * s / 2;
    };
    const double r2 = ss_nonzero_radius2(x);
    const double outside = shells(p.edge / p.a) - shells(std::min(std::sqrt(r2), p.edge) / p.a);
    return -ss_ninkovic_pull(&p, r2) * r2 - 3 * p.mass / p.a * outside;
}

}  // namespace

std::vector<Kind> sphere_kinds() {
    const Parameter scale = length_parameter("scale_radius");
    const std::vector<Parameter> scaled = {mass_parameter, scale};
    const std::vector<Parameter> point_or_scaled = {mass_parameter,
                                                    length_parameter("scale_radius", Range::not_negative)};
    const Keys bulge = {"mass", "scale"};
    const Keys halo = {"mass", "scaleLength"};
    return {
        {.name = "Kepler",
         .summary = "A point mass.",
         .parameters = {mass_parameter},
         .constants = [](Values v) { return scaled_constants(ss_formula_plummer, v[0], 0); },
         .potential = plummer},
        {.name = "Plummer",
         .summary = "Plummer's (1911) sphere: Φ = −M / √(r² + a²).",
         .parameters = point_or_scaled,
         .constants = mass_and_scale<ss_formula_plummer>,
         .potential = plummer},
        {.name = "floored Plummer",
         .parameters = scaled,
         .lua = {{SphericalKind::plummer, "plummer", bulge}, {HaloKind::plummer, "plummer", halo}},
         .constants = mass_and_scale<ss_formula_floored_plummer>,
         .potential = plummer},
        {.name = "Hernquist",
         .summary = "Hernquist's (1990) sphere: Φ = −M / (r + a).",
         .parameters = point_or_scaled,
         .constants = mass_and_scale<ss_formula_hernquist>,
         .potential = hernquist},
        {.name = "floored Hernquist",
         .parameters = scaled,
         .lua = {{SphericalKind::hernquist, "hernquist", bulge},
                 {SphericalKind::hernquist, "spherical", bulge},  // its name up to version 1.72
                 {HaloKind::hernquist, "hernquist", halo}},
         .constants = mass_and_scale<ss_formula_floored_hernquist>,
         .potential = hernquist},
        {.name = "cut Hernquist",
         .parameters = {mass_parameter, scale, length_parameter("cutoff")},
         .constants = cut_hernquist_constants,
         .potential = cut_hernquist},
        {.name = "Jaffe",
         .summary = "Jaffe's (1983) sphere: Φ = −(M / a) ln(1 + a / r).",
         .parameters = scaled,
         .constants = mass_and_scale<ss_formula_jaffe>,
         .potential = jaffe},
        {.name = "Isochrone",
         .summary = "Hénon's (1959) isochrone: Φ = −M / (a + √(r² + a²)).",
         .parameters = point_or_scaled,
         .constants = mass_and_scale<ss_formula_isochrone>,
         .potential = isochrone},
        {.name = "ExponentialSphere",
         .summary = "The sphere with the enclosed mass of an exponential disk: M [1 − (1 + r/a) exp(−r/a)].",
         .parameters = scaled,
         .lua = {{DiskKind::exponential, "exponential", halo}},
         .constants = mass_and_scale<ss_formula_exponential_sphere>,
         .potential = exponential},
        {.name = "WilkinsonEvans",
         .summary = "The halo of Wilkinson & Evans (1999), which holds M r / √(r² + a²) within r.",
         .parameters = scaled,
         .lua = {{HaloKind::wilkinson_evans, "wilkinsonEvans", halo}},
         .constants = mass_and_scale<ss_formula_wilkinson_evans>,
         .potential = wilkinson_evans},
        {.name = "AllenSantillan",
         .summary = "The halo of Allen & Santillán (1991), which holds M s^γ / (1 + s^(γ−1)), with s = "
                    "min(r, cutoff) / a.",
         .parameters = {mass_parameter, scale, {"gamma", "", Range::positive}, length_parameter("cutoff")},
         .lua = {{HaloKind::allen_santillan, "allenSantillan", {"mass", "scaleLength", "gamma", "lambda"}}},
         .constants = allen_santillan_constants,
         .potential = allen_santillan},
        {.name = "Ninkovic",
         .summary = "The halo of Ninković (2017): ρ = ρ₀ / (1 + r³/a³), lowered to reach zero at the cutoff.",
         .parameters = {density_parameter, scale, length_parameter("cutoff")},
         .lua = {{HaloKind::ninkovic, "ninkovic", {"rho0", "scaleLength", "lambda"}}},
         .constants = ninkovic_constants,
         .potential = ninkovic},
    };
}

}  // namespace starstream::nbody
