// Poisson's equation in spherical harmonics (Binney & Tremaine 2008, section 2.4). With s = ln r and
// f = r^2 rho_l, each harmonic of degree l has
//
//     Phi_l(s) = -4 pi / (2 l + 1) [ Int_{s' < s} f exp(-(l + 1) (s - s')) ds' + Int_{s' > s} f exp(-l (s' -
//     s)) ds' ]
//
// In each cell f is the cubic through four samples. The exponentials, which are steep for a large l, are
// integrated against that cubic.
#include "nbody/potentials/poisson.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "common/gauss_legendre.hpp"
#include "common/maths.hpp"
#include "nbody/key_checks.hpp"
#include "nbody/potentials/kinds/expansions.h"

namespace starstream::nbody {
namespace {

using std::numbers::pi;

constexpr std::size_t per_cell = 4;
constexpr std::size_t points_per_call = 100'000;

/// The radii at which the density is sampled, and the radial integrals over them.
class Shells {
public:
    Shells(const KeyChecks& check, RadialRange range) : width_(1.0 / range.cells_per_e_fold) {
        check.positive("r_min", range.r_min);
        check.require(range.r_max > range.r_min && range.r_max <= 1e24 * range.r_min, "r_max",
                      "greater than r_min, by at most 24 powers of ten", range.r_max);
        grid.start = maths::log(range.r_min);
        grid.per_unit = range.cells_per_e_fold;
        grid.cells = static_cast<std::int64_t>(maths::log(range.r_max / range.r_min) * grid.per_unit) + 1;
        for (std::int64_t cell = 0; cell < grid.cells; ++cell) {
            for (const QuadratureNode& node : rule_)
                radii.push_back(maths::exp(grid.start + (static_cast<double>(cell) + node.x) * width_));
        }
    }

    /// Sets the power of r with which every f goes on within the first radius.
    void continue_inward(const KeyChecks& check, std::span<const double> monopole) {
        const double ratio = monopole[per_cell - 1] / monopole[0];
        if (!(ratio > 0 && std::isfinite(ratio))) return;
        inner_power_ = maths::log(ratio) / ((rule_.back().x - rule_.front().x) * width_);
        if (inner_power_ > -1 + 1e-9) return;
        throw InputError(
            fmt::format("{}: the density rises as r^{:.3g} at r_min, so its central mass is infinite",
                        check.owner, inner_power_ - 2));
    }

    /// Phi_l and its slope per cell at each node, from f at each radius.
    [[nodiscard]] std::vector<SsCubic> solve(int l, std::span<const double> f) const {
        const auto cells = static_cast<std::size_t>(grid.cells);
        std::vector<double> inside(cells + 1), outside(cells + 1);
        const auto inward = weights(l + 1);
        const auto outward = weights(l);
        const double inward_decay = maths::exp(-(l + 1) * width_);
        const double outward_decay = maths::exp(-l * width_);
        inside[0] = f[0] * maths::exp(-inner_power_ * rule_[0].x * width_) / (l + 1 + inner_power_);
        for (std::size_t i = 0; i < cells; ++i) {
            const std::size_t j = cells - 1 - i;
            inside[i + 1] = inside[i] * inward_decay;
            outside[j] = outside[j + 1] * outward_decay;
            for (std::size_t k = 0; k < per_cell; ++k) {
                inside[i + 1] += inward[per_cell - 1 - k] * f[per_cell * i + k];
                outside[j] += outward[k] * f[per_cell * j + k];
            }
        }
        std::vector<SsCubic> phi(cells + 1);
        const double scale = -4 * pi / (2 * l + 1);
        for (std::size_t i = 0; i <= cells; ++i)
            phi[i] = {scale * (inside[i] + outside[i]),
                      scale * width_ * (l * outside[i] - (l + 1) * inside[i])};
        return phi;
    }

    SsGrid grid{};
    std::vector<double> radii;

private:
    /// What each sample of a cell adds to the integral of f exp(-rate s) from the cell's start.
    [[nodiscard]] std::array<double, per_cell> weights(double rate) const {
        static const std::vector<QuadratureNode> fine = gauss_legendre(32);
        std::array<double, per_cell> weights{};
        for (const QuadratureNode& node : fine) {
            const double kernel = node.weight * width_ * maths::exp(-rate * width_ * node.x);
            for (std::size_t k = 0; k < per_cell; ++k) {
                double lagrange = 1;
                for (std::size_t j = 0; j < per_cell; ++j) {
                    if (j != k) lagrange *= (node.x - rule_[j].x) / (rule_[k].x - rule_[j].x);
                }
                weights[k] += kernel * lagrange;
            }
        }
        return weights;
    }

    std::vector<QuadratureNode> rule_ = gauss_legendre(per_cell);
    double width_;
    double inner_power_ = 2;
};

/// Calls visit(i, f) for each radius, with r^2 rho in each direction.
template <typename Visit>
void sample(const KeyChecks& check, const Density& density, const std::vector<double>& radii,
            const std::vector<Vec3>& directions, const Visit& visit) {
    const std::size_t count = directions.size();
    const std::size_t batch = points_per_call / count + 1;
    for (std::size_t first = 0; first < radii.size(); first += batch) {
        const std::size_t last = std::min(first + batch, radii.size());
        std::vector<Vec3> points;
        for (std::size_t i = first; i < last; ++i) {
            for (const Vec3 direction : directions) points.push_back(radii[i] * direction);
        }
        std::vector<double> f = density(points);
        if (f.size() != points.size())
            throw InputError(fmt::format("{}: the density must give one value for each point", check.owner));
        for (std::size_t k = 0; k < f.size(); ++k) {
            const Vec3 x = points[k];
            f[k] *= dot(x, x);
            if (std::isfinite(f[k])) continue;
            throw InputError(fmt::format("{}: the density is not finite at ({:.4g}, {:.4g}, {:.4g}) kpc",
                                         check.owner, x.x, x.y, x.z));
        }
        for (std::size_t i = first; i < last; ++i)
            visit(i, std::span<const double>(f).subspan((i - first) * count, count));
    }
}

void check_degree(const KeyChecks& check, std::string_view key, int degree, int most) {
    check.require(degree >= 0 && degree <= most, key, fmt::format("from 0 to {}", most), degree);
}

/// The functions of ss_next_legendre() for degrees m to lmax.
std::vector<SsCubic> legendre(int lmax, int m, double mu) {
    std::vector<SsCubic> values;
    SsLegendre q = ss_first_legendre();
    for (int l = m; l <= lmax; ++l) {
        values.push_back(q.now);
        q = ss_next_legendre(q, l, m, mu);
    }
    return values;
}

/// A real spherical harmonic. Its coefficient is the sum of these weights times the samples.
struct Harmonic {
    int l;
    std::vector<double> weights;
};

/// In the order of a multipole table's row.
std::vector<Harmonic> harmonics(int lmax, int mmax, const std::vector<Vec3>& directions,
                                const std::vector<double>& areas) {
    std::vector<Harmonic> all;
    std::vector<Vec3> powers(directions.size(), {1, 0, 0});
    for (int m = 0; m <= mmax; ++m) {
        const std::size_t first = all.size();
        for (int l = m; l <= lmax; ++l) all.insert(all.end(), 2, {l, {}});
        for (std::size_t k = 0; k < directions.size(); ++k) {
            std::size_t term = first;
            for (const SsCubic q : legendre(lmax, m, directions[k].z)) {
                all[term++].weights.push_back(q.value * powers[k].x);
                all[term++].weights.push_back(q.value * powers[k].y);
            }
            powers[k] = ss_turn(powers[k], directions[k].x, directions[k].y);
        }
    }
    for (Harmonic& harmonic : all) {
        double norm = 0;
        for (std::size_t k = 0; k < areas.size(); ++k)
            norm += areas[k] * harmonic.weights[k] * harmonic.weights[k];
        for (std::size_t k = 0; k < areas.size(); ++k) harmonic.weights[k] *= norm > 0 ? areas[k] / norm : 0;
    }
    return all;
}

/// A series that ends abruptly rings all over the sphere wherever a disk is too thin for it. With these
/// weights the error stays near the disk. They are 1 for the lower half of the degrees.
double taper(int l, int lmax) {
    const double share = std::max(0.0, 2.0 * l / (lmax + 1) - 1);
    return maths::exp(-8 * (share * share) * (share * share));
}

/// The values of mu at an axisymmetric table's polar nodes, with its slope per cell.
SsCubic polar_node(int node) {
    constexpr double c = SS_POLAR_CROWDING;
    const double eta = static_cast<double>(node) / SS_POLAR_CELLS - 1;
    const double gap = 1 + c - std::abs(eta);
    return {c * eta / gap, c * (1 + c) / (gap * gap * SS_POLAR_CELLS)};
}

Table expand(const Density& density, RadialRange range, int lmax, int mmax, int rings, int meridians) {
    const KeyChecks check{"Multipole"};
    Shells shells(check, range);
    std::vector<Vec3> directions;
    std::vector<double> areas;
    for (const QuadratureNode& ring : gauss_legendre(rings)) {
        const double mu = 2 * ring.x - 1;
        const double sine = std::sqrt(1 - mu * mu);
        for (int k = 0; k < meridians; ++k) {
            const double half_turns = 2.0 * k / meridians;
            directions.push_back({sine * maths::cospi(half_turns), sine * maths::sinpi(half_turns), mu});
            areas.push_back(ring.weight);
        }
    }
    const std::vector<Harmonic> terms = harmonics(lmax, mmax, directions, areas);
    std::vector<std::vector<double>> f(terms.size(), std::vector<double>(shells.radii.size()));
    sample(check, density, shells.radii, directions, [&](std::size_t i, std::span<const double> samples) {
        for (std::size_t term = 0; term < terms.size(); ++term) {
            double sum = 0;
            for (std::size_t k = 0; k < samples.size(); ++k) sum += terms[term].weights[k] * samples[k];
            f[term][i] = sum;
        }
    });
    shells.continue_inward(check, f[0]);

    Table table{shells.grid, std::vector<double>(2 * terms.size() * (shells.grid.cells + 1)), {}};
    table.grid.lmax = lmax;
    table.grid.mmax = mmax;
    for (std::size_t term = 0; term < terms.size(); ++term) {
        std::size_t place = 2 * term;
        for (const SsCubic phi : shells.solve(terms[term].l, f[term])) {
            table.values[place] = phi.value;
            table.values[place + 1] = phi.slope;
            place += 2 * terms.size();
        }
    }
    return table;
}

}  // namespace

Table spherical_table(const Density& density, RadialRange range) {
    return expand(density, range, 0, 0, 1, 1);
}

Table multipole_table(const Density& density, RadialRange range, int lmax, int mmax) {
    const KeyChecks check{"Multipole"};
    check_degree(check, "lmax", lmax, max_multipole_degree);
    check_degree(check, "mmax", mmax, lmax);
    // More directions than the degrees need, so that higher harmonics do not pass for these.
    return expand(density, range, lmax, mmax, lmax + 24, 2 * mmax + 24);
}

Table axisymmetric_table(const Density& density, RadialRange range, int lmax) {
    const KeyChecks check{"Axisymmetric"};
    check_degree(check, "lmax", lmax, max_axisymmetric_degree);
    Shells shells(check, range);
    const auto degrees = static_cast<std::size_t>(lmax) + 1;

    // A rule for each hemisphere crowds the rings towards a disk, and allows it a kink in the plane.
    std::vector<Vec3> directions;
    std::vector<std::vector<double>> weights;  // by ring, then by degree
    for (const QuadratureNode& ring : gauss_legendre(lmax / 2 + 32)) {
        const double sine = std::sqrt(1 - ring.x * ring.x);
        directions.insert(directions.end(), {{sine, 0, ring.x}, {sine, 0, -ring.x}});
        std::vector<double>& own = weights.emplace_back();
        for (const SsCubic p : legendre(lmax, 0, ring.x))
            own.push_back((static_cast<double>(own.size()) + 0.5) * ring.weight * p.value);
    }
    std::vector<std::vector<double>> f(degrees, std::vector<double>(shells.radii.size()));
    sample(check, density, shells.radii, directions, [&](std::size_t i, std::span<const double> samples) {
        std::vector<double> sums(degrees + 1);
        for (std::size_t ring = 0; ring < weights.size(); ++ring) {
            const double north = samples[2 * ring];
            const double south = samples[2 * ring + 1];
            for (const std::size_t parity : {0, 1}) {
                const double share = parity == 0 ? north + south : north - south;
                if (std::abs(share) < 1e-200) continue;  // most are 0, and subnormals are slow
                for (std::size_t l = parity; l < degrees; l += 2) sums[l] += weights[ring][l] * share;
            }
        }
        for (std::size_t l = 0; l < degrees; ++l) f[l][i] = sums[l];
    });
    shells.continue_inward(check, f[0]);

    std::vector<std::vector<SsCubic>> polynomials(degrees);  // by degree, then by polar node
    for (int node = 0; node <= 2 * SS_POLAR_CELLS; ++node) {
        const SsCubic mu = polar_node(node);
        const std::vector<SsCubic> p = legendre(lmax, 0, mu.value);
        for (int l = 0; l <= lmax; ++l) {
            const double weight = taper(l, lmax);
            polynomials[l].push_back({weight * p[l].value, weight * p[l].slope * mu.slope});
        }
    }
    Table table{shells.grid, std::vector<double>(SS_AXISYMMETRIC_ROW * (shells.grid.cells + 1)), {}};
    for (int l = 0; l <= lmax; ++l) {
        if (std::ranges::all_of(f[l], [](double value) { return value == 0; })) continue;
        auto entry = table.values.begin();
        for (const SsCubic phi : shells.solve(l, f[l])) {
            for (const SsCubic p : polynomials[l]) {
                *entry++ += phi.value * p.value;
                *entry++ += phi.slope * p.value;
                *entry++ += phi.value * p.slope;
                *entry++ += phi.slope * p.slope;
            }
        }
    }
    return table;
}

}  // namespace starstream::nbody
