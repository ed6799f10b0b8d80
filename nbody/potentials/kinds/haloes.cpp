#include "nbody/potentials/kinds/haloes.h"

#include <numbers>

#include "common/maths.hpp"
#include "nbody/potentials/kinds/caustic.h"
#include "nbody/potentials/kinds/families.hpp"

namespace starstream::nbody {
namespace {

/// The greatest value of [ln(1 + x) - x / (1 + x)] / x, which makes vhalo an NFW halo's top speed.
constexpr double nfw_peak = 0.2162165954;

/// The mass of `Halo.sphericalnfwerkal` is that within this many scale lengths.
constexpr double erkal_concentration = 15.3;

SsPart flattened(SsPart p, double qx, double qy, double qz) {
    p.xx = 1 / (qx * qx);
    p.yy = 1 / (qy * qy);
    p.zz = 1 / (qz * qz);
    return p;
}

SsPart floored_nfw(double mass, double a) {
    return flattened(scaled_constants(ss_formula_floored_nfw, mass, a), 1, 1, 1);
}

SsPart erkal_nfw(Values v) {
    return floored_nfw(
        v[0] / (maths::log1p(erkal_concentration) - erkal_concentration / (1 + erkal_concentration)), v[1]);
}

double nfw(const SsPart& p, const Table& /*none*/, Vec3 x) {
    const double m = std::sqrt(ss_add_dot(SS_TINY_SQUARE, ss_stretch(&p, x), x));
    return -p.mass * maths::log1p(m / p.a) / m;
}

double logarithmic(const SsPart& p, const Table& /*none*/, Vec3 x) {
    return p.mass / 2 * maths::log(ss_add_dot(p.a2, ss_shear(&p, x), x));
}

SsPart workunit_triaxial(Values v) {
    SsPart p = flattened(scaled_constants(ss_formula_triaxial, 2 * v[0] * v[0], v[1]), 1, 1, v[5]);
    p.xx = v[2];
    p.yy = v[3];
    p.xy = v[4] / 2;
    return p;
}

SsPart harmonic_constants(Values v) {
    SsPart p = scaled_constants(ss_formula_oscillator, 1, 0);
    p.xx = v[0] * v[0];
    p.yy = v[1] * v[1];
    p.zz = v[2] * v[2];
    return p;
}

/// That of the rings' far field, also within their tricusps.
double caustic(const SsPart& /*none*/, const Table& /*none*/, Vec3 x) {
    double phi = 0;
    for (const auto& [radius, width, strength] : ss_caustic_rings) {
        const double centre = radius + width / 4;
        phi += strength / 2 *
               maths::log(2 * centre * centre + maths::hypot(dot(x, x) - centre * centre, 2 * centre * x.z));
    }
    return phi;
}

}  // namespace

std::vector<Kind> halo_kinds() {
    const Parameter scale = length_parameter("scale_radius");
    const Parameter speed = {"speed", "speed", Range::finite};
    const Parameter qx = ratio_parameter("qx");
    const Parameter qy = ratio_parameter("qy");
    const Parameter qz = ratio_parameter("qz");
    const auto number = [](const char* name) { return Parameter{name, "", Range::finite}; };
    const auto frequency = [](const char* name) { return Parameter{name, "frequency", Range::finite}; };
    const Keys by_speed = {"vhalo", "scaleLength"};
    const Keys by_mass = {"mass", "scaleLength"};
    return {
        {.name = "NFW",
         .summary = "The halo of Navarro, Frenk & White (1996): Φ = −M ln(1 + m/a) / m, with "
                    "m² = (x/qx)² + (y/qy)² + (z/qz)². The mass is the scale mass 4π ρ₀ a³.",
         .parameters = {mass_parameter, scale, qx, qy, qz},
         .constants = [](Values v) { return flattened(mass_and_scale<ss_formula_nfw>(v), v[2], v[3], v[4]); },
         .potential = nfw},
        {.name = "floored NFW",
         .parameters = {mass_parameter, scale},
         .lua = {{HaloKind::nfw_mass, "nfwmass", by_mass}},
         .constants = [](Values v) { return floored_nfw(v[0], v[1]); },
         .potential = nfw},
        {.name = "floored NFW by top speed",
         .parameters = {speed, scale},
         .lua = {{HaloKind::nfw, "nfw", by_speed}},
         .constants = [](Values v) { return floored_nfw(v[0] * v[0] * v[1] / nfw_peak, v[1]); },
         .potential = nfw},
        {.name = "floored NFW by virial mass",
         .parameters = {mass_parameter, scale},
         .lua = {{HaloKind::nfw_erkal, "sphericalnfwerkal", by_mass}},
         .constants = erkal_nfw,
         .potential = nfw},
        {.name = "Logarithmic",
         .summary =
             "Φ = ½ v² ln(a² + (x/qx)² + (y/qy)² + (z/qz)²), whose rotation curve levels off at the speed v.",
         .parameters = {speed, length_parameter("core_radius", Range::not_negative), qx, qy, qz},
         .constants =
             [](Values v) {
                 return flattened(scaled_constants(ss_formula_triaxial, v[0] * v[0], v[1]), v[2], v[3], v[4]);
             },
         .potential = logarithmic},
        {.name = "workunit logarithmic",
         .parameters = {speed, scale, qz},
         .lua = {{HaloKind::logarithmic, "logarithmic", {"vhalo", "scaleLength", "flattenZ"}}},
         .constants =
             [](Values v) {
                 return flattened(scaled_constants(ss_formula_logarithmic, 2 * v[0] * v[0], v[1]), 1, 1,
                                  v[2]);
             },
         .potential = logarithmic,
         .check =
             [](const KeyChecks& check, Values v) {
                 check.require(v[2] >= 1 / std::numbers::sqrt2, "flattenZ",
                               "at least 1/sqrt(2), or the density is negative", v[2]);
             }},
        {.name = "workunit triaxial",
         .parameters = {speed, scale, number("c1"), number("c2"), number("c3"), qz},
         .lua = {{.kind = HaloKind::triaxial,
                  .name = "triaxial",
                  .keys = {"vhalo", "scaleLength", "flattenX", "flattenY", "flattenZ", "triaxAngle"},
                  .members = {"vhalo", "scaleLength", "c1", "c2", "c3", "flattenZ"}}},
         .constants = workunit_triaxial,
         .potential = logarithmic},
        {.name = "Harmonic",
         .summary = "The harmonic oscillator, with an angular frequency along each axis.",
         .parameters = {frequency("omega_x"), frequency("omega_y"), frequency("omega_z")},
         .constants = harmonic_constants,
         .potential = [](const SsPart& p, const Table&, Vec3 x) { return dot(ss_stretch(&p, x), x) / 2; }},
        {.name = "caustic rings",
         .parameters = {speed, scale},  // neither changes the field
         .lua = {{HaloKind::caustic, "caustic", by_speed}},
         .constants = mass_and_scale<ss_formula_caustic>,
         .potential = caustic},
    };
}

}  // namespace starstream::nbody
