#pragma once

#include "common/vec3.hpp"

namespace starstream::nbody {

struct PhasePoint {
    Vec3 position{};
    Vec3 velocity{};
};

/// A point in a leapfrog, with its latest acceleration.
struct Orbiter : PhasePoint {
    Vec3 acceleration{};

    void kick(double dt) { velocity += acceleration * (dt / 2); }
    void kick_and_drift(double dt) {
        kick(dt);
        position += velocity * dt;
    }
};

}  // namespace starstream::nbody
