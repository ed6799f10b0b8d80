// The distribution function of one component in a dwarf's well, and draws from it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "nbody/initial_conditions/anisotropy.hpp"
#include "nbody/initial_conditions/well.hpp"

namespace starstream::nbody {

/// Eddington's f(E), at the psi of each node. It has no boundary term, and no term for a kink.
[[nodiscard]] std::vector<double> eddington(const Profile& profile, std::span<const WellNode> well);

/// A component has no isotropic equilibrium if f is negative for more than this share of its bodies.
inline constexpr double negligible_share = 1e-3;

/// What becomes of the velocities where f is negative or the density has a kink.
enum class Velocities {
    original,  ///< |f| stands in for f, and the kink is ignored
    steady     ///< f has the kink's term. If no isotropic equilibrium is left, an anisotropic one is fitted
};

/// Immutable, so any number of threads may share one.
class Distribution {
public:
    Distribution(const Profile& profile, std::span<const WellNode> well, Velocities velocities);

    /// The radius at one quantile, and the speed at a quantile of those at that radius. Both are in [0, 1).
    [[nodiscard]] Motion at(double radius_quantile, double speed_quantile) const;

    /// The share of the bodies that would be drawn where f < 0, with |f| standing in.
    [[nodiscard]] double negative_share() const { return negative_share_; }

    /// Empty if the velocities are isotropic.
    [[nodiscard]] const std::optional<Anisotropy>& anisotropy() const { return anisotropy_; }

private:
    struct Shell {
        double radius;
        double psi;
    };

    [[nodiscard]] std::size_t row_count() const;
    [[nodiscard]] std::size_t node_of(std::size_t row) const;
    [[nodiscard]] double mass_share(std::size_t row) const;

    /// The motion at a position along a row of speeds.
    [[nodiscard]] Motion motion(const Shell& shell, double position) const;

    /// The density that f gives for each unit of position along a row.
    [[nodiscard]] std::vector<double> densities(std::size_t row, std::span<const WellNode> well,
                                                std::span<const double> f) const;

    [[nodiscard]] double negative_share_of(std::span<const WellNode> well, std::span<const double> f) const;
    void fit_anisotropy(const Profile& profile, std::span<const WellNode> well, std::span<const double> f);
    void add_row(std::size_t row, std::vector<double> weights);

    double top_fraction_;
    double least_psi_ = 0;        ///< at the radius that no body can climb past
    std::vector<double> masses_;  ///< within each node, out to the bound
    std::vector<Shell> shells_;
    std::vector<double> rows_;  ///< for every few nodes, the cumulative distribution of the speeds
    double negative_share_ = 0;
    std::optional<Anisotropy> anisotropy_;
};

}  // namespace starstream::nbody
