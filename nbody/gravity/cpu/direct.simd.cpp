#include "nbody/gravity/formulas/direct.h"

#include "nbody/gravity/cpu/kernels.hpp"

namespace starstream::nbody::SS_SIMD {
namespace {

/// The sums for `Width` targets from `first`, side by side. Those from `end` on are dropped.
template <int Width>
void sum_block(const SsPhase* bodies, const double* masses, int count, SofteningView softening, int first,
               int end, SsVec3* accelerations) {
    double target[3][Width];
    double sum[3][Width] = {};
    double eps2[SS_MAX_CLASSES][Width];  // by the class of the source
    for (int lane = 0; lane < Width; ++lane) {
        const int body = first + lane < end ? first + lane : first;
        target[0][lane] = bodies[body].position.x;
        target[1][lane] = bodies[body].position.y;
        target[2][lane] = bodies[body].position.z;
        for (int source = 0; source < softening.classes; ++source)
            eps2[source][lane] = softening.eps2[softening.class_of_body[body] * softening.classes + source];
    }
    for (int source = 0; source < count; ++source) {
        const SsVec3 at = bodies[source].position;
        const double mass = masses[source];
        const double* pair_eps2 = eps2[softening.class_of_body[source]];
#pragma GCC unroll 1
        for (int lane = 0; lane < Width; ++lane) {
            const SsVec3 d = ss_subtract(at, {target[0][lane], target[1][lane], target[2][lane]});
            const SsVec3 next =
                ss_add_direct({sum[0][lane], sum[1][lane], sum[2][lane]}, d, mass, pair_eps2[lane]);
            sum[0][lane] = next.x;
            sum[1][lane] = next.y;
            sum[2][lane] = next.z;
        }
    }
    for (int lane = 0; lane < Width && first + lane < end; ++lane) {
        accelerations[first + lane] = {sum[0][lane], sum[1][lane], sum[2][lane]};
    }
}

}  // namespace

void sum_directly(const SsPhase* bodies, const double* masses, int count, SofteningView softening, int begin,
                  int end, SsVec3* accelerations) {
    constexpr int width = 8;
    for (int first = begin; first < end; first += width) {
        sum_block<width>(bodies, masses, count, softening, first, end, accelerations);
    }
}

}  // namespace starstream::nbody::SS_SIMD
