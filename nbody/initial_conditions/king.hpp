// King's (1966) lowered isothermal sphere, with radii R in units of its core radius r0.
#pragma once

#include <vector>

#include "nbody/initial_conditions/curve.hpp"

namespace starstream::nbody {

class KingSphere {
public:
    /// Solves Poisson's equation outward from a well of depth `w0` sigma^2.
    explicit KingSphere(double w0);

    [[nodiscard]] double tidal_radius() const { return nodes_.back().radius; }

    /// In units of the central density times r0^3.
    [[nodiscard]] double mass() const;

    /// In units of the central density.
    [[nodiscard]] Curve density(double radius) const;

private:
    struct Node {
        double radius;
        Curve depth;  ///< W
    };

    [[nodiscard]] Node node(double radius, double depth, double slope) const;
    [[nodiscard]] Node step(const Node& from, double width) const;

    double central_density_;
    std::vector<Node> nodes_;
};

}  // namespace starstream::nbody
