// The isotropic distribution function of one component in a dwarf's well, and draws from it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "nbody/models/well.hpp"

namespace starstream::nbody {

/// Eddington's f(E), at the psi of each node. It has no boundary term, and no term for a kink.
[[nodiscard]] std::vector<double> eddington(const Profile& profile, std::span<const WellNode> well);

struct RadiusAndSpeed {
    double radius;
    double speed;
};

/// Immutable, so any number of threads may share one.
class Distribution {
public:
    Distribution(const Profile& profile, std::span<const WellNode> well);

    /// The radius at one quantile, and the speed at a quantile of those at that radius. Both are in [0, 1).
    [[nodiscard]] RadiusAndSpeed at(double radius_quantile, double speed_quantile) const;

    /// The share of the bodies that is drawn where f < 0, with |f| standing in.
    [[nodiscard]] double negative_share() const { return negative_share_; }

private:
    struct Shell {
        double radius;
        double energy;  ///< the kinetic energy that the top speed is a fixed fraction of
    };

    /// Appends the row of speeds for a node, and returns its share of negative f.
    double add_row(std::size_t node, std::span<const WellNode> well, std::span<const double> f);

    /// The speed at a position along a row, as a fraction of sqrt(2 energy).
    [[nodiscard]] double speed_fraction(double position) const;

    double top_fraction_;
    std::vector<double> masses_;  ///< within each node, out to the bound
    std::vector<Shell> shells_;
    std::vector<double> rows_;  ///< for every few nodes, the cumulative distribution of the speeds
    double negative_share_ = 0;
};

}  // namespace starstream::nbody
