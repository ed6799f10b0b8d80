#include "tests/potentials/galaxies.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "common/gauss_legendre.hpp"
#include "nbody/potentials/kinds/caustic.h"
#include "nbody/potentials/validation.hpp"

namespace starstream::nbody {
namespace {

using std::numbers::pi;
using Function = std::function<double(double)>;

constexpr double mass = 3e5;
constexpr double a = 3;
constexpr double b = 0.4;
constexpr double edge = 15;
constexpr double vhalo = 75;

std::vector<QuadratureNode> panels(double from, double to, int count) {
    static const std::vector<QuadratureNode> rule = gauss_legendre(6);
    const double width = (to - from) / count;
    std::vector<QuadratureNode> nodes;
    for (int panel = 0; panel < count; ++panel) {
        for (const auto& node : rule) nodes.push_back({from + width * (panel + node.x), width * node.weight});
    }
    return nodes;
}

double integral(const Function& f, double from, double to, int count = 40) {
    double sum = 0;
    for (const auto& node : panels(from, to, count)) sum += node.weight * f(node.x);
    return sum;
}

double cylinder(Vec3 x) { return std::hypot(x.x, x.y); }
double hernquist(Vec3 x) { return -mass / (length(x) + a); }
double plummer(Vec3 x) { return -mass / std::hypot(length(x), a); }
double nfw(Vec3 x) { return -std::log1p(length(x) / a) / length(x); }

double allen_santillan(Vec3 x) {
    const double r = std::min(length(x), edge);
    const double w = std::pow(r / a, 1.02);
    return mass / a * (std::log1p(w) / 1.02 + w / (1 + w) * (1 - r / length(x)));
}

/// From the density: the mass within, over r, and the shells outside.
double ninkovic(Vec3 x) {
    const auto density = [](double r) {
        return 90 * (1 / (1 + std::pow(r / a, 3)) - 1 / (1 + std::pow(edge / a, 3)));
    };
    const double r = std::min(length(x), edge);
    return -4 * pi *
           (integral([&](double s) { return s * s * density(s); }, 0, r) / length(x) +
            integral([&](double s) { return s * density(s); }, r, edge));
}

double logarithmic(Vec3 x, double q1, double q2, double q, double degrees) {
    const double angle = degrees * pi / 180;
    const Vec3 axes = {(x.x * std::cos(angle) + x.y * std::sin(angle)) / q1,
                       (x.y * std::cos(angle) - x.x * std::sin(angle)) / q2, x.z / q};
    return vhalo * vhalo * std::log(a * a + dot(axes, axes));
}

/// Outside every ring.
double caustic(Vec3 x) {
    double phi = 0;
    for (const auto& [radius, width, strength] : ss_caustic_rings) {
        const double e = radius + width / 4;
        phi += strength / 2 * std::log(2 * e * e + std::hypot(dot(x, x) - e * e, 2 * e * x.z));
    }
    return phi;
}

/// The multipoles through order 8 of each ring of a thin exponential disk.
double freeman(Vec3 x) {
    const double r = length(x);
    const auto ring = [&](double s) {
        double sum = 0;
        for (unsigned l = 0; l <= 8; l += 2) {
            sum += std::legendre(l, 0.0) * std::legendre(l, x.z / r) *
                   std::pow(std::min(r, s) / std::max(r, s), l);
        }
        return -mass / (a * a) * s * std::exp(-s / a) * sum / std::max(r, s);
    };
    return integral(ring, 0, r) + integral(ring, r, r + 30 * a, 90);
}

/// The Hankel transform of Kuijken & Gilmore (1989), for the vertical profile f.
double thick_disk(Vec3 x, const Function& f) {
    const double z = std::abs(x.z);
    std::vector<QuadratureNode> offsets = panels(0, z, 24);
    for (const auto& node : panels(z, z + 20 * b, 32)) offsets.push_back(node);
    for (auto& node : offsets) node.weight *= f(z + node.x) + f(std::abs(z - node.x));
    const auto wave = [&](double k) {
        double vertical = 0;
        for (const auto& node : offsets) {
            if (k * node.x > 25) break;
            vertical += node.weight * std::exp(-k * node.x);
        }
        return -mass * ::j0(k * cylinder(x)) * std::pow(1 + k * k * a * a, -1.5) * vertical;
    };
    return integral(wave, 0, 2, 24) + integral(wave, 2, 30, 84);
}

/// Miyamoto-Nagai disks along a line.
double bar(Vec3 x) {
    const double angle = 0.5 - 40 * example_time;
    const auto slice = [&](double s) {
        const double height = 1.4 + std::hypot(x.z, 1.0);
        return -mass / (2 * a) / std::hypot(x.x - s * std::cos(angle), x.y - s * std::sin(angle), height);
    };
    return integral(slice, -a, a);
}

Potential only(const Spherical& part) { return {part, {}, {}, {}}; }
Potential only(const Disk& part) { return {{}, {}, part, {}}; }
Potential only(const Halo& part) { return {{}, {}, {}, validated(part)}; }
Potential disk(DiskKind kind) { return only(Disk{kind, mass, a, b, 40, 0.5}); }
Potential halo(HaloKind kind) {
    return only(Halo{.kind = kind,
                     .vhalo = vhalo,
                     .scale_length = a,
                     .flatten_x = 1.3,
                     .flatten_y = 0.9,
                     .flatten_z = 0.8,
                     .triax_angle = 97,
                     .mass = mass,
                     .gamma = 2.02,
                     .lambda = edge,
                     .rho0 = 90});
}

}  // namespace

const std::vector<ExampleGalaxy>& example_galaxies() {
    static const std::vector<ExampleGalaxy> examples = {
        {"hernquist_bulge", only(Spherical{SphericalKind::hernquist, mass, a}), hernquist},
        {"plummer_bulge", only(Spherical{SphericalKind::plummer, mass, a}), plummer},
        {"hernquist_halo", halo(HaloKind::hernquist), hernquist},
        {"plummer_halo", halo(HaloKind::plummer), plummer},
        {"nfw_mass", halo(HaloKind::nfw_mass), [](Vec3 x) { return mass * nfw(x); }},
        {"nfw", halo(HaloKind::nfw), [](Vec3 x) { return vhalo * vhalo * a / 0.2162165954 * nfw(x); }},
        {"nfw_erkal", halo(HaloKind::nfw_erkal),
         [](Vec3 x) { return mass / (std::log(16.3) - 15.3 / 16.3) * nfw(x); }},
        {"wilkinson_evans", halo(HaloKind::wilkinson_evans),
         [](Vec3 x) { return -mass / a * std::asinh(a / length(x)); }},
        {"allen_santillan", halo(HaloKind::allen_santillan), allen_santillan},
        {"ninkovic", halo(HaloKind::ninkovic), ninkovic},
        {"logarithmic", halo(HaloKind::logarithmic), [](Vec3 x) { return logarithmic(x, 1, 1, 0.8, 0); }},
        {"triaxial", halo(HaloKind::triaxial), [](Vec3 x) { return logarithmic(x, 1.3, 0.9, 0.8, 97); }},
        {"caustic", halo(HaloKind::caustic), caustic, 1e-6, false},
        {"miyamoto_nagai", disk(DiskKind::miyamoto_nagai),
         [](Vec3 x) { return -mass / std::hypot(cylinder(x), a + std::hypot(x.z, b)); }},
        // The model cuts a continued fraction short; phi has the exact integral.
        {"freeman", disk(DiskKind::freeman), freeman, 1e-3, false},
        {"double_exponential", disk(DiskKind::double_exponential),
         [](Vec3 x) { return thick_disk(x, [](double z) { return std::exp(-z / b) / (2 * b); }); }, 1e-4},
        {"sech2_exponential", disk(DiskKind::sech2_exponential),
         [](Vec3 x) {
             return thick_disk(x, [](double z) { return std::pow(std::cosh(z / b), -2) / (2 * b); });
         },
         1e-4},
        {"exponential", disk(DiskKind::exponential),
         [](Vec3 x) { return mass * std::expm1(-length(x) / a) / length(x); }},
        {"bar", disk(DiskKind::orbiting_bar), bar},
    };
    return examples;
}

Potential milky_way() {
    return {.spherical = {SphericalKind::hernquist, 152954.402, 0.7},
            .disk = {DiskKind::miyamoto_nagai, 445865.888, 6.5, 0.26},
            .disk2 = {},
            .halo = {.kind = HaloKind::logarithmic, .vhalo = 74.61, .scale_length = 12, .flatten_z = 1}};
}

}  // namespace starstream::nbody
