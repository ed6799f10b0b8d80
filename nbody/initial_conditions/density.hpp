// The density that a `Dwarf` stands for, at all radii.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "nbody/initial_conditions/curve.hpp"
#include "nbody/initial_conditions/dwarf.hpp"
#include "nbody/initial_conditions/king.hpp"
#include "nbody/level.hpp"

namespace starstream::nbody {

using DensityFunction = std::function<Curve(double)>;

/// The mass between two radii that are at most an octave apart, with no break between them.
[[nodiscard]] double shell_mass(const DensityFunction& density, double inner, double outer);

/// The radius within which the mass of an NFW or cored halo is counted.
[[nodiscard]] double r200(const Dwarf& dwarf);

class Density {
public:
    /// `dwarf` is valid and has mass. With `smooth_core`, a cored profile blends into its outer part.
    Density(const Dwarf& dwarf, Level level, bool smooth_core = false);

    [[nodiscard]] const Dwarf& dwarf() const { return dwarf_; }

    [[nodiscard]] Curve at(double r) const;

    /// The mass within r of this density, or of one that is it times a smooth function.
    [[nodiscard]] double mass_within(double r) const;
    [[nodiscard]] double mass_within(double r, const DensityFunction& density) const;

    /// The radius inside which the density is flat: `rc`, or King's r0. For other kinds, the scale length.
    [[nodiscard]] double core_radius() const;

    /// The least length over which the density changes its form.
    [[nodiscard]] double finest_scale() const;

    /// The radii at which the formula changes, in rising order, and the one of them where the slope jumps.
    [[nodiscard]] const std::vector<double>& breaks() const { return breaks_; }
    [[nodiscard]] std::optional<double> kink() const;

    /// The radius within which bodies start at this level. `scale_sum` is the sum of both components'
    /// scale lengths. It is not positive for a taper that starts too far out.
    [[nodiscard]] double default_bound(double scale_sum) const;

private:
    void set_up_halo();
    [[nodiscard]] Curve halo(double r) const;
    [[nodiscard]] double taper_width() const;

    Dwarf dwarf_;
    Level level_;
    bool smooth_core_;
    std::vector<double> breaks_;
    double scale_density_ = 0;
    double core_density_ = 0;
    double taper_density_ = 0;  ///< at rcut
    double taper_power_ = 0;
    double einasto_depth_ = 0;  ///< ln of the density at the centre over that at the half-mass radius
    std::optional<KingSphere> king_;
};

}  // namespace starstream::nbody
