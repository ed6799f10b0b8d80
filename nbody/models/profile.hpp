// The density of one component of a dwarf. Its mass, potential and speeds all follow from this.
#pragma once

#include <optional>

#include "nbody/models/dwarf.hpp"

namespace starstream::nbody {

/// A function of the radius at one point, with its first two derivatives.
struct Curve {
    double value = 0;
    double slope = 0;
    double curvature = 0;
};

/// ln(1 + x) - x / (1 + x): the NFW mass within x scale lengths, in units of 4 pi rho_s a^3.
[[nodiscard]] double nfw_mass_shape(double x);

class Profile {
public:
    /// `dwarf` is valid, has mass and is not an Einasto profile. `scale_sum` is the sum of both
    /// components' scale lengths.
    Profile(const Dwarf& dwarf, double scale_sum, bool taper, bool smooth_core);

    [[nodiscard]] Curve density(double r) const;

    /// The mass between two radii that are at most an octave apart, with no kink between them.
    [[nodiscard]] double shell_mass(double inner, double outer) const;

    /// No body starts beyond this radius. The density goes on, unless it is tapered.
    [[nodiscard]] double bound() const { return bound_; }
    [[nodiscard]] bool tapered() const { return taper_; }

    /// The least length over which the density changes its form.
    [[nodiscard]] double finest_scale() const;

    /// The radius at which the density's slope jumps.
    [[nodiscard]] std::optional<double> kink() const;

    /// The mass that the component's bodies share.
    [[nodiscard]] double body_mass() const { return body_mass_; }

private:
    [[nodiscard]] Curve untapered(double r) const;
    [[nodiscard]] double mass_within_bound() const;

    Dwarf dwarf_;
    bool taper_;
    bool smooth_core_;
    double bound_ = 0;
    double scale_density_ = 0;
    double core_density_ = 0;
    double body_mass_ = 0;
};

}  // namespace starstream::nbody
