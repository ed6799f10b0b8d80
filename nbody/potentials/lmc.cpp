#include "nbody/potentials/lmc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "common/error.hpp"
#include "common/maths.hpp"

namespace starstream::nbody {
namespace {

// This coarse rule is part of the model: a better one would move the LMC of existing workunits.
constexpr int panels = 10;
constexpr int nodes_per_panel = 5;
constexpr double reach_in_halo_scales = 50;

// The LMC itself follows the nodes, repeated to fill the last vector.
constexpr std::size_t points = 56;

constexpr double least_speed = 0x1p-8;

}  // namespace

LmcForces::LmcForces(const Potential& potential, const LmcModel& model)
    : galaxy_(potential),
      model_(model),
      total_mass_(lmc_constants(model).total_mass),
      reach_(reach_in_halo_scales * (potential.halo.scale_length == 0 ? 1 : potential.halo.scale_length)) {
    const std::vector<QuadratureNode> rule = gauss_legendre(nodes_per_panel);
    for (int panel = 0; panel < panels; ++panel) {
        for (const QuadratureNode& node : rule)
            nodes_.push_back({(panel + node.x) / panels, node.weight / panels});
    }
    nodes_.resize(points, {0, 0});
}

LmcForces::Medium LmcForces::medium(const SsFieldStep& step, Vec3 position) const {
    const double radius = length(position);
    const Vec3 outward = position / radius;
    const double span = reach_ - radius;
    std::array<double, points> x, y, z, rho;
    for (std::size_t i = 0; i < points; ++i) {
        const double s = radius + span * nodes_[i].x;
        x[i] = s * outward.x;
        y[i] = s * outward.y;
        z[i] = s * outward.z;
    }
    std::array<double, points> gx{}, gy{}, gz{};
    galaxy_.density(simd_, step, x.data(), y.data(), z.data(), rho.data(), points);
    galaxy_.add(simd_, step, x.data(), y.data(), z.data(), gx.data(), gy.data(), gz.data(), points);

    double pressure = 0;
    for (std::size_t i = 0; i < points; ++i) {
        if (rho[i] < 0) {
            throw InputError(
                fmt::format("the LMC's friction is undefined: the potential's density is negative at "
                            "({:.4g}, {:.4g}, {:.4g})",
                            x[i], y[i], z[i]));
        }
        pressure += nodes_[i].weight * rho[i] * std::abs(dot({gx[i], gy[i], gz[i]}, outward));
    }
    return {rho.back(), rho.back() > 0 ? span * pressure / rho.back() : 0};
}

Vec3 LmcForces::acceleration(const SsFieldStep& step, const PhasePoint& lmc) const {
    const Vec3 pull = galaxy_.acceleration(step, lmc.position);
    const double radius = length(lmc.position);
    if (!model_.friction || !(radius > 0 && radius < reach_)) return pull;
    const auto [density, dispersion2] = medium(step, lmc.position);
    if (!(dispersion2 > 0)) return pull;

    const double speed = std::max(length(lmc.velocity), least_speed);
    const double chi = speed / std::sqrt(2 * dispersion2);
    const double slower = maths::erf(chi) - 2 * std::numbers::inv_sqrtpi * chi * maths::exp(-chi * chi);
    const double drag =
        4 * std::numbers::pi * total_mass_ * model_.coulomb_logarithm(radius) * density * slower;
    return pull - lmc.velocity * (drag / (speed * speed * speed));
}

}  // namespace starstream::nbody
