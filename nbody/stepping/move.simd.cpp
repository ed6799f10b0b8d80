#include "nbody/stepping/move_loop.hpp"

namespace starstream::nbody::SS_SIMD {

void move_component(const SsMove& move, double shift, const double* __restrict acceleration,
                    double* __restrict position, double* __restrict velocity, int count) {
    const double timestep = move.timestep;
    const int kicks = move.kicks;
    for (int i = 0; i < count; ++i)
        velocity[i] = ss_kick(velocity[i], acceleration[i], shift, timestep, kicks);
    if (move.drift == 0) return;
    for (int i = 0; i < count; ++i) position[i] = ss_drift(position[i], velocity[i], timestep);
}

}  // namespace starstream::nbody::SS_SIMD
