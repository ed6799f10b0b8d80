#include "nbody/potentials/kinds/disks.h"

#include <array>

#include "common/maths.hpp"
#include "nbody/potentials/kinds/expansions.h"
#include "nbody/potentials/kinds/families.hpp"

namespace starstream::nbody {
namespace {

double zeta(const SsPart& p, Vec3 x) { return std::sqrt(x.z * x.z + p.b2); }

double miyamoto_nagai(const SsPart& p, const Table& /*none*/, Vec3 x) {
    return -p.mass / length({x.x, x.y, p.a + zeta(p, x)});
}

double satoh(const SsPart& p, const Table& /*none*/, Vec3 x) {
    return -p.mass / std::sqrt(dot(x, x) + p.a * (p.a + 2 * zeta(p, x)));
}

double freeman(const SsPart& p, const Table& /*none*/, Vec3 x) {
    const double r = std::sqrt(ss_radius2(x));
    const double u = r / p.a;
    const double decay = maths::exp(-u);
    std::array<double, 9> inner{};
    ss_freeman_moments(u, decay, inner.data());
    double sum = inner[0] + decay / u;
    SsLegendre here = ss_first_legendre();
    SsLegendre in_plane = here;
    for (int l = 1; l <= 8; ++l) {
        here = ss_next_legendre(here, l - 1, 0, x.z / r);
        in_plane = ss_next_legendre(in_plane, l - 1, 0, 0);
        sum +=
            in_plane.now.value * here.now.value * (inner[l] + decay * ss_scaled_exponential_integral(l, u));
    }
    return -p.mass / p.a2 * r * sum;
}

SsPart bar_constants(double mass, double half_length, double width, double height) {
    SsPart p = disk_constants(ss_formula_bar, std::array{mass, half_length, height});
    p.shape = width;
    return p;
}

double bar(const SsPart& p, const Table& /*none*/, Vec3 x) {
    const double height = p.shape + zeta(p, x);
    const double both = length({x.x + p.a, x.y, height}) + length({x.x - p.a, x.y, height});
    return -p.mass / (2 * p.a) * maths::log1p(4 * p.a / (both - 2 * p.a));
}

}  // namespace

std::vector<Kind> disk_kinds() {
    const Parameter scale = length_parameter("scale_length");
    const std::vector<Parameter> thick = {mass_parameter,
                                          length_parameter("scale_length", Range::not_negative),
                                          length_parameter("scale_height", Range::not_negative)};
    return {
        {.name = "MiyamotoNagai",
         .summary = "The disk of Miyamoto & Nagai (1975): Φ = −M / √(R² + (a + √(z² + b²))²).",
         .parameters = thick,
         .lua = {{DiskKind::miyamoto_nagai,
                  "miyamotoNagai",
                  {"mass", "scaleLength", "scaleHeight"},
                  "miyamoto-nagai"}},
         .constants = [](Values v) { return disk_constants(ss_formula_miyamoto_nagai, v); },
         .potential = miyamoto_nagai},
        {.name = "Kuzmin",
         .summary = "Kuzmin's (1956) razor-thin disk: Φ = −M / √(R² + (a + |z|)²).",
         .parameters = {mass_parameter, scale},
         .constants =
             [](Values v) {
                 return disk_constants(ss_formula_miyamoto_nagai, std::array{v[0], v[1], 0.0});
             },
         .potential = miyamoto_nagai},
        {.name = "Satoh",
         .summary = "Satoh's (1980) disk: Φ = −M / √(r² + a (a + 2 √(z² + b²))).",
         .parameters = {mass_parameter, scale, thick[2]},
         .constants = [](Values v) { return disk_constants(ss_formula_satoh, v); },
         .potential = satoh},
        {.name = "Freeman series",
         .parameters = {mass_parameter, scale},
         .lua = {{DiskKind::freeman, "freeman", {"mass", "scaleLength"}}},
         .constants = mass_and_scale<ss_formula_freeman>,
         .potential = freeman},
        {.name = "LongMuraliBar",
         .summary =
             "The bar of Long & Murali (1992): Miyamoto-Nagai disks along the x axis, out to half_length.",
         .parameters = {mass_parameter, length_parameter("half_length"), thick[1],
                        length_parameter("scale_height")},
         .constants = [](Values v) { return bar_constants(v[0], v[1], v[2], v[3]); },
         .potential = bar},
        {.name = "workunit bar",
         .parameters = {mass_parameter, length_parameter("half_length")},
         .lua = {{DiskKind::orbiting_bar,
                  "orbitingBar",
                  {"mass", "scaleLength", "patternSpeed", "startAngle"},
                  "orbiting-bar",
                  {"mass", "scaleLength"}}},
         .constants = [](Values v) { return bar_constants(v[0], v[1], 1.4, 1); },
         .potential = bar},
    };
}

}  // namespace starstream::nbody
