// What moves a workunit's LMC: the Galaxy's pull, and dynamical friction.
#pragma once

#include <vector>

#include "common/gauss_legendre.hpp"
#include "nbody/potentials/field.hpp"
#include "nbody/potentials/lmc_model.hpp"
#include "nbody/potentials/phase_point.hpp"

namespace starstream::nbody {

class LmcForces {
public:
    /// The Galaxy is the parts that have no path. At `reach` kpc the dispersion's integral, and all friction,
    /// ends.
    LmcForces(std::span<const Part> parts, const LmcModel& model, double reach);

    /// The pull plus the friction, at `time` Gyr from today. Throws InputError if the friction meets a
    /// negative density.
    [[nodiscard]] Vec3 acceleration(double time, const PhasePoint& lmc) const;

private:
    Field galaxy_;
    LmcModel model_;
    double total_mass_;
    double reach_;
    std::vector<QuadratureNode> nodes_;
};

/// The reach of friction in a workunit's Galaxy.
[[nodiscard]] double friction_reach(const Halo& halo);

}  // namespace starstream::nbody
