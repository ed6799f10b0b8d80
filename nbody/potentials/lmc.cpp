#include "nbody/potentials/lmc.hpp"

#include "common/error.hpp"
#include "nbody/potentials/friction.hpp"

namespace starstream::nbody {
namespace {

// This coarse rule is part of the model: a better one would move the LMC of existing workunits.
constexpr int panels = 10;
constexpr int nodes_per_panel = 5;
constexpr double reach_in_halo_scales = 50;

double total_mass(const LmcModel& model) {
    if (model.profile != LmcProfile::cut_off) return model.mass;
    const Part part = lmc_part(model);
    return kind_named(part.kind).constants(part.parameters).total_mass;
}

}  // namespace

LmcForces::LmcForces(std::span<const Part> parts, const LmcModel& model, double reach)
    : galaxy_(parts, std::nullopt), model_(model), total_mass_(total_mass(model)), reach_(reach) {
    const std::vector<QuadratureNode> rule = gauss_legendre(nodes_per_panel);
    for (int panel = 0; panel < panels; ++panel) {
        for (const QuadratureNode& node : rule)
            nodes_.push_back({(panel + node.x) / panels, node.weight / panels});
    }
    nodes_.resize(Ray::size, {0, 0});  // the rest are at the LMC itself
}

Vec3 LmcForces::acceleration(double time, const PhasePoint& lmc) const {
    const Motion motion = galaxy_.motion(time);
    const Vec3 pull = galaxy_.acceleration(motion, lmc.position);
    const double radius = length(lmc.position);
    if (!model_.friction || !(radius > 0 && radius < reach_)) return pull;

    const double span = reach_ - radius;
    Ray ray{lmc.position / radius, {}, {}};
    for (std::size_t i = 0; i < Ray::size; ++i) {
        ray.radii[i] = radius + span * nodes_[i].x;
        ray.weights[i] = nodes_[i].weight;
    }
    const RayProfile profile = profile_along(ray, galaxy_, motion);
    for (std::size_t i = 0; i < Ray::size; ++i) {
        if (!(profile.density[i] < 0)) continue;
        const Vec3 x = ray.radii[i] * ray.outward;
        throw InputError(
            fmt::format("the LMC's friction is undefined: the potential's density is negative at "
                        "({:.4g}, {:.4g}, {:.4g})",
                        x.x, x.y, x.z));
    }
    const double density = profile.density.back();
    const double dispersion2 = density > 0 ? span * profile.pressure / density : 0;
    if (!(dispersion2 > 0)) return pull;
    return pull - drag(total_mass_, model_.coulomb_logarithm(radius), density, dispersion2, lmc.velocity);
}

double friction_reach(const Halo& halo) {
    return reach_in_halo_scales * (halo.scale_length == 0 ? 1 : halo.scale_length);
}

}  // namespace starstream::nbody
