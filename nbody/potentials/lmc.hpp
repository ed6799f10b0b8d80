// What moves the LMC: the Galaxy's pull, and Chandrasekhar's dynamical friction.
#pragma once

#include <vector>

#include "common/gauss_legendre.hpp"
#include "nbody/potentials/field.hpp"
#include "nbody/potentials/lmc_model.hpp"
#include "nbody/potentials/orbits.hpp"

namespace starstream::nbody {

class LmcForces {
public:
    LmcForces(const Potential& potential, const LmcModel& model);

    [[nodiscard]] const Field& galaxy() const { return galaxy_; }

    /// The pull plus the friction. Throws InputError if the friction meets a negative density.
    [[nodiscard]] Vec3 acceleration(const SsFieldStep& step, const PhasePoint& lmc) const;

private:
    /// The density at x, and the square of the velocity dispersion there by Jeans's equation.
    struct Medium {
        double density;
        double dispersion2;
    };
    [[nodiscard]] Medium medium(const SsFieldStep& step, Vec3 x) const;

    Field galaxy_;
    LmcModel model_;
    double total_mass_;
    double reach_;  ///< the radius at which the dispersion's integral, and all friction, ends
    std::vector<QuadratureNode> nodes_;
    Simd simd_ = best_simd();
};

}  // namespace starstream::nbody
