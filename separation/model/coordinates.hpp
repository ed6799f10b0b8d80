// The survey's coordinates. Angles are degrees, and vectors are Galactic.
#pragma once

#include <array>

#include "common/vec3.hpp"
#include "separation/model/grid.h"
#include "separation/model/stars.hpp"

namespace starstream::separation {

/// The direction of Galactic longitude l and latitude b.
[[nodiscard]] Vec3 direction(const Star& star);
/// The star at distance r along a unit vector, with l in [0, 360].
[[nodiscard]] Star star_at(Vec3 direction, double r);

/// Every star counts as absolute magnitude 4.2. Distances are kpc.
[[nodiscard]] double magnitude_at(double distance);
[[nodiscard]] double distance_at(double magnitude);

/// Stripe coordinates: mu runs along the stripe's great circle, and nu across it.
struct StripeAngles {
    double mu = 0;
    double nu = 0;
};

class StripeFrame {
public:
    explicit StripeFrame(int wedge);

    [[nodiscard]] Vec3 direction(StripeAngles angles) const;
    /// The inverse, with mu within 180 degrees of `near_mu`.
    [[nodiscard]] StripeAngles angles(Vec3 direction, double near_mu) const;

    /// The rows of the rotation that turns the stripe's pole onto the z axis by the shortest arc.
    [[nodiscard]] std::array<Vec3, 3> flattening() const;

    [[nodiscard]] const SepFrame& axes() const { return axes_; }

private:
    SepFrame axes_;
};

/// Degrees as radians, from the stripe's node in the case of mu. Neither can overflow.
[[nodiscard]] double radians_from_node(double mu);
[[nodiscard]] double to_radians(double degrees);
[[nodiscard]] SepAngle make_angle(double radians, double weight = 0);

}  // namespace starstream::separation
