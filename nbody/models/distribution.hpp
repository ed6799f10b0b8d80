// The isotropic distribution function of one component in a dwarf's well, and draws from it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "nbody/models/well.hpp"

namespace starstream::nbody {

/// Eddington's f(E), at the psi of each node. It has no boundary term, and no term for a kink.
[[nodiscard]] std::vector<double> eddington(const Profile& profile, std::span<const WellNode> well);

/// What becomes of the speeds where f is negative or the density has a kink.
enum class Speeds {
    original,  ///< |f| stands in for f, and the kink is ignored
    balanced  ///< f has the kink's term, and the mean square speed at each radius is that of Jeans's equation
};

struct RadiusAndSpeed {
    double radius;
    double speed;
};

/// Immutable, so any number of threads may share one.
class Distribution {
public:
    Distribution(const Profile& profile, std::span<const WellNode> well, Speeds speeds);

    /// The radius at one quantile, and the speed at a quantile of those at that radius. Both are in [0, 1).
    [[nodiscard]] RadiusAndSpeed at(double radius_quantile, double speed_quantile) const;

    /// The share of the bodies that lies where f, without the kink's term, is negative.
    [[nodiscard]] double negative_share() const { return negative_share_; }

private:
    struct Shell {
        double radius;
        double energy;  ///< the kinetic energy that the top speed is a fixed fraction of
    };

    /// For a node, the density of the speeds at each position along a row. It has the sign of f.
    [[nodiscard]] std::vector<double> weights(std::size_t node, std::span<const WellNode> well,
                                              std::span<const double> f) const;

    /// Makes the weights positive, with this mean square of speed_fraction().
    void balance(std::span<double> weights, double mean_square) const;

    void add_row(std::span<const double> weights);

    /// The speed at a position along a row, as a fraction of sqrt(2 energy).
    [[nodiscard]] double speed_fraction(double position) const;

    double top_fraction_;
    std::vector<double> masses_;  ///< within each node, out to the bound
    std::vector<Shell> shells_;
    std::vector<double> rows_;  ///< for every few nodes, the cumulative distribution of the speeds
    double negative_share_ = 0;
};

}  // namespace starstream::nbody
