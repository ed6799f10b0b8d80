// What all generators do alike.
#pragma once

#include "nbody/initial_conditions/generators.hpp"
#include "nbody/key_checks.hpp"

namespace starstream::nbody {

inline void validate(const Placement& placement, const KeyChecks& check) {
    check.require(placement.count <= max_bodies, "nbody", fmt::format("at most {}", max_bodies),
                  static_cast<double>(placement.count));
    check.finite("position", placement.position);
    check.finite("velocity", placement.velocity);
}

/// A uniform direction, from points drawn in the cube until one is in the ball.
inline Vec3 random_direction(Random& random) {
    while (true) {
        // A braced list is evaluated in order.
        const Vec3 point{2 * random.open_open() - 1, 2 * random.open_open() - 1, 2 * random.open_open() - 1};
        if (dot(point, point) <= 1) return point / length(point);
    }
}

}  // namespace starstream::nbody
