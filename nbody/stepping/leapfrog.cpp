#include "nbody/stepping/leapfrog.hpp"

#include <fmt/core.h>

#include "common/error.hpp"
#include "nbody/gravity/formulas/columns.h"

namespace starstream::nbody {

Leapfrog::Leapfrog(const cl_util::Engine& engine, const Start& start)
    : engine_(engine),
      gravity_(gravity_settings(start.dynamics, start.bodies)),
      schedule_(start.field, start.dynamics.timestep, start.present_time),
      count_(static_cast<int>(start.bodies.size())),
      columns_{to_columns(start.bodies, &Body::position), to_columns(start.bodies, &Body::velocity)},
      steps_done_(start.steps_done),
      timestep_(start.dynamics.timestep) {}

SsMove Leapfrog::next_move(int kicks, bool drift) const {
    return {timestep_, kicks, static_cast<int>(drift)};
}

void Leapfrog::step() {
    if (!started_) {
        move(next_move(0, false));
        compute_gravity();
        started_ = true;
    }
    move(next_move(kick_owed_ ? 2 : 1, true));
    compute_gravity();
    kick_owed_ = true;
    ++steps_done_;
}

void Leapfrog::read(std::span<Body> bodies) {
    if (kick_owed_) move(next_move(1, false));
    kick_owed_ = false;
    fetch();
    const auto position = [&](int i) { return ss_column_vector(columns_.positions.data(), count_, i); };
    const auto velocity = [&](int i) { return ss_column_vector(columns_.velocities.data(), count_, i); };
    for (int i = 0; i < count_; ++i) {
        if (is_finite(position(i)) && is_finite(velocity(i))) continue;
        throw DivergenceError(
            fmt::format("the simulation diverged: body {} is not finite after {} steps", i + 1, steps_done_));
    }
    for (int i = 0; i < count_; ++i) {
        bodies[i].position = position(i);
        bodies[i].velocity = velocity(i);
    }
}

}  // namespace starstream::nbody
