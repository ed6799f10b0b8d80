// The exact field of a thick exponential disk, without oscillating integrals.
//
// With N_d(x; v) the d-dimensional Gaussian of variance v, 1 / |x| = 2 pi Int N_3(x; u) du. The disk's
// radial and vertical profiles are mixtures of Gaussians too, and variances add in a convolution, so
//
//     Phi(R, z) = -2 pi M Int < N_2(R; v + u) > < N_1(z; w + u) > du
//
// with the means taken over the variances v and w of the two mixtures. In the logarithms of u, v and w
// every integrand is analytic and dies away at both ends, so the trapezoid rule converges geometrically.
#include "nbody/potentials/kinds/tabulated_disk.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/maths.hpp"
#include "nbody/potentials/kinds/families.hpp"

namespace starstream::nbody {
namespace {

using std::numbers::pi;

constexpr double log_step = 0.5;         // of the trapezoid rules, for an error near 1e-7
constexpr double least_log = -26;        // ln of the least variance that matters, in the grid's unit
constexpr double reach = 1024;           // in the larger scale; a point mass is good to 2e-5 beyond it
constexpr double least_ratio = 0x1p-24;  // of the two scales; a thinner disk is thickened to it

struct Gaussian {
    double variance;
    double weight;
};

/// Gaussians of variance `scale2` x, where x has the probability density `density` on (0, 50).
template <typename Density>
std::vector<Gaussian> mixture(double scale2, const Density& density) {
    std::vector<Gaussian> terms;
    for (int i = 0; least_log + i * log_step < 4; ++i) {
        const double x = maths::exp(least_log + i * log_step);
        const double weight = log_step * x * density(x);
        if (weight > 0) terms.push_back({scale2 * x, weight});
    }
    return terms;
}

/// exp(-R / a) in the plane: the variance has a gamma distribution of shape 3/2.
std::vector<Gaussian> radial_mixture(double a) {
    return mixture(2 * a * a, [](double x) { return 2 * std::sqrt(x / pi) * maths::exp(-x); });
}

/// exp(-|z| / b): the variance has an exponential distribution.
std::vector<Gaussian> exponential_mixture(double b) {
    return mixture(2 * b * b, [](double x) { return maths::exp(-x); });
}

/// sech^2(z / b): the standard deviation has Kolmogorov's distribution, whose two series each converge
/// within a few terms on one side of 1.
std::vector<Gaussian> sech2_mixture(double b) {
    return mixture(b * b, [](double x) {
        double sum = 0;
        for (int k = 1; k <= 6; ++k) {
            if (x >= 1) {
                sum += (k % 2 == 1 ? 4 : -4) * k * k * maths::exp(-2 * k * k * x);
            } else {
                const double exponent = (2 * k - 1) * (2 * k - 1) * pi * pi / (8 * x);
                sum += std::sqrt(2 * pi / x) * (exponent - 0.5) / x * maths::exp(-exponent);
            }
        }
        return sum;
    });
}

/// A profile blurred by each kernel Gaussian: its value, and minus its slope over the length.
/// Both are indexed by kernel, then by node.
struct Blurred {
    std::vector<double> value;
    std::vector<double> slope;
};

Blurred blur(const std::vector<Gaussian>& profile, int dimensions, const std::vector<Gaussian>& kernels,
             const std::vector<double>& lengths) {
    const std::size_t nodes = lengths.size();
    Blurred blurred{std::vector<double>(kernels.size() * nodes), std::vector<double>(kernels.size() * nodes)};
    for (std::size_t k = 0; k < kernels.size(); ++k) {
        for (const Gaussian& term : profile) {
            const double precision = 1 / (term.variance + kernels[k].variance);
            const double plane = precision / (2 * pi);
            const double peak = term.weight * (dimensions == 2 ? plane : std::sqrt(plane));
            for (std::size_t i = 0; i < nodes; ++i) {
                const double exponent = 0.5 * precision * lengths[i] * lengths[i];
                if (exponent > 50) break;
                const double value = peak * (exponent < 1e-4 ? 1 - exponent : maths::exp(-exponent));
                blurred.value[k * nodes + i] += value;
                blurred.slope[k * nodes + i] += value * precision;
            }
        }
    }
    return blurred;
}

/// The nodes of either axis, in the grid's unit, out to at least `farthest`.
std::vector<double> axis_nodes(double farthest) {
    constexpr int per_octave = SS_DISK_DEGREE << SS_DISK_CELL_BITS;
    std::vector<double> lengths = {0};
    for (int octave = 0; lengths.back() < farthest; ++octave) {
        for (int i = 1; i <= per_octave; ++i) {
            lengths.push_back(std::ldexp(1 + static_cast<double>(i) / per_octave, octave) - 1);
        }
    }
    return lengths;
}

/// -Phi / M for the Plummer sphere to which the table's values are ratios.
double reference_depth(double a, double b, double r2) { return 1 / std::sqrt(a * a + b * b + r2); }

Table tabulate(double scale_length, double scale_height, bool sech2) {
    const KeyChecks check{"Disk"};  // a script may ask for the field of a disk that nothing has checked
    check.positive("scaleLength", scale_length);
    check.positive("scaleHeight", scale_height);
    const double larger = std::max(scale_length, scale_height);
    const double ratio = std::max(std::min(scale_length, scale_height) / larger, least_ratio);
    // The grid's unit is a quarter of the smaller scale.
    const double a = scale_length < larger ? 4 : 4 / ratio;
    const double b = scale_length < larger ? 4 / ratio : 4;
    const std::vector<double> lengths = axis_nodes(reach * std::max(a, b));
    const std::size_t nodes = lengths.size();

    std::vector<Gaussian> kernels;
    const double widest = 1e5 * lengths.back() * lengths.back();
    for (int i = 0; kernels.empty() || kernels.back().variance < widest; ++i) {
        const double u = maths::exp(least_log + i * log_step);
        kernels.push_back({u, 2 * pi * log_step * u});
    }
    const Blurred radial = blur(radial_mixture(a), 2, kernels, lengths);
    const Blurred vertical = blur(sech2 ? sech2_mixture(b) : exponential_mixture(b), 1, kernels, lengths);

    Table table;
    table.grid.cells = static_cast<std::int64_t>(nodes / SS_DISK_DEGREE);
    table.grid.per_unit = 4 / (ratio * larger);
    table.values.resize(2 * nodes * nodes);
    table.potential.resize(nodes * nodes);
    // The kernels past the last see a point mass, and add a geometric series to Phi.
    const double remainder =
        log_step / std::sqrt(2 * pi * kernels.back().variance) / (maths::exp(log_step / 2) - 1);
    for (std::size_t i = 0; i < nodes; ++i) {
        double* const row = &table.values[2 * i * nodes];
        double* const depth = &table.potential[i * nodes];
        for (std::size_t k = 0; k < kernels.size(); ++k) {
            const double slope = kernels[k].weight * radial.slope[k * nodes + i];
            const double value = kernels[k].weight * radial.value[k * nodes + i];
            for (std::size_t j = 0; j < nodes; ++j) {
                row[2 * j] += slope * vertical.value[k * nodes + j];
                row[2 * j + 1] += value * vertical.slope[k * nodes + j];
                depth[j] += value * vertical.value[k * nodes + j];
            }
        }
        for (std::size_t j = 0; j < nodes; ++j) {
            const double r2 = lengths[i] * lengths[i] + lengths[j] * lengths[j];
            const double reference = ss_disk_reference_pull(1, a, b, r2);
            depth[j] = (depth[j] + remainder) / reference_depth(a, b, r2);
            row[2 * j] /= reference;
            row[2 * j + 1] /= reference;
        }
    }
    return table;
}

double potential(const SsPart& disk, const Table& table, Vec3 x) {
    const double reference = -disk.mass * reference_depth(disk.a, disk.b, dot(x, x));
    const SsDiskStencil rows = ss_disk_stencil(&disk, std::sqrt(ss_cylinder2(x)));
    const SsDiskStencil columns = ss_disk_stencil(&disk, std::abs(x.z));
    if (std::max(rows.cell, columns.cell) >= disk.grid.cells) return reference;
    const std::int64_t nodes = SS_DISK_DEGREE * disk.grid.cells + 1;
    const std::int64_t corner = SS_DISK_DEGREE * (rows.cell * nodes + columns.cell);
    double ratio = 0;
    for (int i = 0; i <= SS_DISK_DEGREE; ++i) {
        for (int j = 0; j <= SS_DISK_DEGREE; ++j)
            ratio += rows.weights[i] * columns.weights[j] * table.potential[corner + i * nodes + j];
    }
    return reference * ratio;
}

SsPart constants(Values v, double shape) {
    SsPart part = disk_constants(ss_formula_tabulated_disk, v);
    part.shape = shape;
    return part;
}

}  // namespace

std::vector<Kind> tabulated_disk_kinds() {
    const std::vector<Parameter> parameters = {mass_parameter, length_parameter("scale_length"),
                                               length_parameter("scale_height")};
    const Keys keys = {"mass", "scaleLength", "scaleHeight"};
    return {
        {.name = "DoubleExponentialDisk",
         .summary = "The disk with ρ ∝ exp(−R / scale_length) exp(−|z| / scale_height).",
         .parameters = parameters,
         .lua = {{DiskKind::double_exponential, "doubleExponential", keys, "double-exponential"}},
         .constants = [](Values v) { return constants(v, 1); },
         .potential = potential,
         .tabulate = [](Values v) { return tabulate(v[1], v[2], false); }},
        {.name = "Sech2ExponentialDisk",
         .summary = "The disk with ρ ∝ exp(−R / scale_length) sech²(z / scale_height).",
         .parameters = parameters,
         .lua = {{DiskKind::sech2_exponential, "sech2Exponential", keys, "sech2-exponential"}},
         .constants = [](Values v) { return constants(v, 2); },
         .potential = potential,
         .tabulate = [](Values v) { return tabulate(v[1], v[2], true); }},
    };
}

}  // namespace starstream::nbody
