// The kinds that are defined by a density.
#include "nbody/potentials/kinds/expansions.h"

#include <limits>

#include "common/maths.hpp"
#include "nbody/potentials/kinds/families.hpp"
#include "nbody/potentials/poisson.hpp"

namespace starstream::nbody {
namespace {

template <SsFormula Formula>
SsPart amplitude(Values v) {
    return scaled_constants(Formula, v[0], 0);
}

double multipole(const SsPart& p, const Table& table, Vec3 x) {
    return ss_multipole_field(&p, table.values.data(), x).potential;
}

double axisymmetric(const SsPart& p, const Table& table, Vec3 x) {
    return ss_axisymmetric_field(&p, table.values.data(), x).potential;
}

template <typename Formula>
Density at_each_point(Formula formula) {
    return [formula](std::span<const Vec3> points) {
        std::vector<double> values(points.size());
        std::ranges::transform(points, values.begin(), formula);
        return values;
    };
}

/// A sphere whose scales lie between these two. Its table is small, so it can be fine and reach far.
template <typename Profile>
Table sphere(double smaller, double larger, Profile profile) {
    const Density density = at_each_point([&](Vec3 x) { return profile(length(x)); });
    return spherical_table(density, {1e-4 * smaller, 1e8 * larger, 128});
}

/// All the mass is within the last node, where Phi = -M / r.
Table with_unit_mass(Table table) {
    const double radius =
        maths::exp(table.grid.start + static_cast<double>(table.grid.cells) / table.grid.per_unit);
    const double mass = -radius * *(table.values.end() - ss_multipole_row(0, 0));
    for (double& value : table.values) value /= mass;
    return table;
}

Table power_law_cutoff(Values v) {
    return with_unit_mass(sphere(v[2], v[2], [&](double r) {
        const double u = r / v[2];
        return maths::pow(u, -v[1]) * maths::exp(-u * u);
    }));
}

Table einasto(Values v) {
    return with_unit_mass(
        sphere(v[1], v[1], [&](double r) { return maths::exp(-2 / v[2] * maths::pow(r / v[1], v[2])); }));
}

Table stone(Values v) {
    return with_unit_mass(sphere(std::min(v[1], v[2]), std::max(v[1], v[2]), [&](double r) {
        return 1 / ((r * r + v[1] * v[1]) * (r * r + v[2] * v[2]));
    }));
}

Table burkert(Values v) {
    return sphere(v[1], v[1], [&](double r) { return 1 / ((1 + r / v[1]) * (1 + r * r / (v[1] * v[1]))); });
}

Table spheroid(Values v) {
    const double scale = v[1], gamma = v[2], beta = v[3], cutoff = v[4], q = v[5];
    const Density density = at_each_point([&](Vec3 x) {
        const double m = length({x.x, x.y, x.z / q});
        const double power = -gamma * maths::log(m / scale) + (gamma - beta) * maths::log1p(m / scale);
        return maths::exp(power - (m / cutoff) * (m / cutoff));
    });
    const auto lmax = static_cast<int>(std::min<double>(24 * std::max(q, 1 / q), max_axisymmetric_degree));
    const double reach = std::isfinite(cutoff) ? 1e3 * cutoff : 1e6 * scale;
    return axisymmetric_table(density, {1e-4 * std::min(scale, cutoff), reach}, lmax);
}

Table gas_disk(Values v) {
    const double scale = v[1], height = v[2], hole = v[3];
    const Density density = at_each_point([&](Vec3 x) {
        const double decay = maths::exp(-std::abs(x.z) / height);
        return maths::exp(-hole / x.x - x.x / scale) * decay / (height * (1 + decay) * (1 + decay));
    });
    return axisymmetric_table(density,
                              {1e-2 * std::min(scale, height), 1e3 * std::max({scale, height, hole})},
                              max_axisymmetric_degree);
}

void check_cusp(const KeyChecks& check, std::string_view key, double slope) {
    check.require(slope < 3, key, "less than 3, or the central mass is infinite", slope);
}

}  // namespace

std::vector<Kind> expansion_kinds() {
    const Parameter scale = length_parameter("scale_radius");
    const Parameter factor = {"factor", "", Range::finite};
    const Parameter cutoff = {"cutoff", "length", Range::positive_or_infinite,
                              std::numeric_limits<double>::infinity()};
    return {
        {.name = "PowerLawCutoff",
         .summary = "The sphere with ρ ∝ r^−α exp(−(r / cutoff)²), and this total mass.",
         .parameters = {mass_parameter, {"alpha", "", Range::finite}, length_parameter("cutoff")},
         .constants = amplitude<ss_formula_harmonics>,
         .potential = multipole,
         .tabulate = power_law_cutoff,
         .check = [](const KeyChecks& check, Values v) { check_cusp(check, "alpha", v[1]); }},
        {.name = "Einasto",
         .summary = "Einasto's (1965) sphere, with ρ ∝ exp(−(2/α) (r/a)^α), and this total mass.",
         .parameters = {mass_parameter, scale, {"alpha", "", Range::positive}},
         .constants = amplitude<ss_formula_harmonics>,
         .potential = multipole,
         .tabulate = einasto,
         .check = [](const KeyChecks& check,
                     Values v) { check.require(v[2] >= 0.07, "alpha", "at least 0.07", v[2]); }},
        {.name = "Stone",
         .summary =
             "The sphere of Stone & Ostriker (2015), with ρ ∝ 1 / ((r² + core_radius²) (r² + halo_radius²)).",
         .parameters = {mass_parameter, length_parameter("core_radius"), length_parameter("halo_radius")},
         .constants = amplitude<ss_formula_harmonics>,
         .potential = multipole,
         .tabulate = stone},
        {.name = "Burkert",
         .summary = "Burkert's (1995) halo: ρ = ρ₀ / ((1 + r/a) (1 + r²/a²)).",
         .parameters = {density_parameter, scale},
         .constants = amplitude<ss_formula_harmonics>,
         .potential = multipole,
         .tabulate = burkert},
        {.name = "Spheroid",
         .summary = "The bulge or halo of Dehnen & Binney (1998): ρ = ρ₀ (m/a)^−γ (1 + m/a)^(γ−β) exp(−(m / "
                    "cutoff)²), "
                    "with m² = R² + (z/q)².",
         .parameters = {density_parameter,
                        scale,
                        {"gamma", "", Range::finite},
                        {"beta", "", Range::finite},
                        cutoff,
                        ratio_parameter("q")},
         .constants = amplitude<ss_formula_axisymmetric>,
         .potential = axisymmetric,
         .tabulate = spheroid,
         .check = [](const KeyChecks& check, Values v) { check_cusp(check, "gamma", v[2]); }},
        {.name = "GasDisk",
         .summary = "McMillan's (2017) disk with a hole: ρ = Σ₀ / (4 b) exp(−hole_radius / R − R / a) "
                    "sech²(z / (2 b)).",
         .parameters = {{"surface_density", "surface_density", Range::finite},
                        length_parameter("scale_length"),
                        length_parameter("scale_height"),
                        {"hole_radius", "length", Range::not_negative, 0}},
         .constants = amplitude<ss_formula_axisymmetric>,
         .potential = axisymmetric,
         .tabulate = gas_disk},
        {.name = "Multipole",
         .parameters = {factor},
         .constants = amplitude<ss_formula_harmonics>,
         .potential = multipole,
         .table_size =
             [](const SsGrid& grid) { return (grid.cells + 1) * ss_multipole_row(grid.lmax, grid.mmax); }},
        {.name = "Axisymmetric",
         .parameters = {factor},
         .constants = amplitude<ss_formula_axisymmetric>,
         .potential = axisymmetric,
         .table_size = [](const SsGrid& grid) { return (grid.cells + 1) * SS_AXISYMMETRIC_ROW; }},
    };
}

}  // namespace starstream::nbody
