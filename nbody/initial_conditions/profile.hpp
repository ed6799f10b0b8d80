// One component of a dwarf as its bodies sample it: a density, a bound and the mass that they share.
#pragma once

#include <optional>

#include "nbody/initial_conditions/density.hpp"

namespace starstream::nbody {

struct Sampling {
    Level level = oldest_level;
    double scale_sum = 0;  ///< of both components' scale lengths
    double bound = 0;      ///< from `samplingBounds`; 0 for the level's own
    bool taper = false;    ///< the density falls smoothly to 0 at the bound
    bool smooth_core = false;
    bool as_carried = false;  ///< scale the density up to the bodies' mass
    bool whole_mass = false;  ///< the bodies carry all of a finite mass, at any level
};

class Profile {
public:
    /// `dwarf` is valid and has mass. Throws InputError if that leaves it no bound.
    Profile(const Dwarf& dwarf, const Sampling& sampling);

    [[nodiscard]] const Density& shape() const { return shape_; }
    [[nodiscard]] Curve density(double r) const;

    /// No body starts beyond this radius.
    [[nodiscard]] double bound() const { return bound_; }

    /// Where the density ends, if it does. No body can climb past this radius.
    [[nodiscard]] std::optional<double> edge() const;
    [[nodiscard]] bool tapered() const { return taper_; }

    /// The least and the greatest length that tables must cover.
    [[nodiscard]] double finest_scale() const;
    [[nodiscard]] double reach() const { return reach_; }

    /// The mass that the component's bodies share.
    [[nodiscard]] double body_mass() const { return body_mass_; }

private:
    Density shape_;
    bool taper_;
    double bound_ = 0;
    double reach_ = 0;
    double factor_ = 1;
    double body_mass_ = 0;
};

}  // namespace starstream::nbody
