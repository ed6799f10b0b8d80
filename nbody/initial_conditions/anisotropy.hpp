// Equilibrium for a density that has no isotropic one. Every function of the energy E and the angular
// momentum L is a steady state, so a positive f(E) is multiplied by a factor h(E, L), fitted until their
// product has the density that was asked for.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "nbody/initial_conditions/well.hpp"

namespace starstream::nbody {

/// A body but for its directions.
struct Motion {
    double radius;
    double speed;
    double energy;  ///< psi - speed^2 / 2
};

class Anisotropy {
public:
    /// What f(E) alone puts at one radius.
    struct Shell {
        double weight = 0;  ///< of this radius in the fit
        std::vector<Motion> motions;
        std::vector<double> shares;  ///< each motion's density over the wanted one
    };

    Anisotropy(std::span<const WellNode> well, std::span<const Shell> shells);

    /// h, averaged over the directions.
    [[nodiscard]] double mean_factor(const Motion& motion) const;

    /// The cosine between the position and the velocity, at a quantile. Both are in [0, 1].
    [[nodiscard]] double cosine(const Motion& motion, double quantile) const;

    /// The relative error of the density that remains, as a weighted mean over the shells.
    [[nodiscard]] double misfit() const { return misfit_; }

private:
    static constexpr std::size_t cone_count = 16;

    struct CircularOrbit {
        double energy;
        double momentum;
    };

    /// Calls visit(cone, entry, weight) for each entry of `factors_` that each cone of directions
    /// interpolates. The weights sum to 1.
    template <typename Visit>
    void for_each_entry(const Motion& motion, const Visit& visit) const;

    [[nodiscard]] std::array<double, cone_count> cone_weights(const Motion& motion) const;

    std::vector<CircularOrbit> orbits_;  ///< outward, so with falling energy
    std::vector<double> factors_;        ///< h, for each of those energies at even steps of L / L_circular
    double misfit_ = 0;
};

}  // namespace starstream::nbody
