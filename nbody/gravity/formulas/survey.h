// How long a window the bodies allow. Each group votes with its bodies; the sums are of integers,
// and so may go in any order.
#ifndef STARSTREAM_NBODY_GRAVITY_FORMULAS_SURVEY_H
#define STARSTREAM_NBODY_GRAVITY_FORMULAS_SURVEY_H

#include "nbody/gravity/formulas/frame.h"
#include "nbody/gravity/formulas/opening.h"

#define SS_VOTES 64         // a group allows from 0 to SS_VOTES - 1 steps
#define SS_LEAST_VOTERS 16  // a smaller group's size and dispersion are mostly chance

/// What a vote needs of a group, beside its bodies' velocities.
typedef struct SS_ALIGNED SsVoter {
    ss_u32 first;
    ss_u32 count;
    float extent2;
    float mass;
} SsVoter;

typedef struct SsVote {
    ss_u32 bodies;
    ss_u32 steps;
    ss_u32 log_speed;  ///< see ss_voted_speed2
} SsVote;

/// For each number of steps, the bodies that allow no more, and the sum of their `log_speed`.
typedef struct SsSurvey {
    ss_u32 bodies[SS_VOTES];
    ss_u32 log_speeds[SS_VOTES];
} SsSurvey;

SS_FN SsVoter ss_voter(const SsGroup* group, SS_GLOBAL const SsCell* cells) {
    const SsVoter voter = {group->first, group->count, cells[group->cell].extent2,
                           cells[group->cell].point.mass};
    return voter;
}

#if !defined(SS_NO_DOUBLES)

/// The most that may happen in a group in a window, divided by the step and squared.
typedef struct SsWindowLimits {
    double crossing2;  ///< sigma T / b, for its velocity dispersion sigma and softened extent b
    double turning2;   ///< omega T, in rad, where omega^2 = M / b^3
} SsWindowLimits;

/// The mean `log_speed` of some votes, as sigma^2 in (kpc/Gyr)^2. They have 8 bits, so that the sum over
/// 2^24 bodies cannot overflow: quarters of an octave from 2^-32 to 2^32.
SS_FN double ss_voted_speed2(double log_speed) {
    return ss_bits_double((ss_u64)((log_speed + 0.5 + 4 * (1023 - 32)) * 0x1p50));
}

SS_FN SsVote ss_vote(const SsWindowLimits* limits, SsFrame frame, SsVoter group,
                     SS_GLOBAL const ss_u32* order, SS_GLOBAL const SsPhase* bodies) {
    const SsVec3 first = bodies[order[group.first]].velocity;
    SsVec3 sum = ss_vec3(0.0, 0.0, 0.0);
    double squares = 0;
    for (ss_u32 i = 1; i < group.count; ++i) {
        const SsVec3 velocity = ss_subtract(bodies[order[group.first + i]].velocity, first);
        sum = ss_add(sum, velocity);
        squares += ss_dot(velocity, velocity);
    }
    const double sigma2 = ss_max((squares - ss_dot(sum, sum) / group.count) / group.count, 0x1p-32);

    const double per_kpc2 = frame.per_kpc * frame.per_kpc;
    const double extent2 = group.extent2;
    const double crossing = limits->crossing2 * (extent2 + frame.least_eps2) / (sigma2 * per_kpc2);
    const double turning =
        limits->turning2 * extent2 * ss_sqrt(extent2) / (group.mass * frame.acceleration * frame.per_kpc);
    const double steps2 = ss_min(turning, crossing);
    const SsVote vote = {group.count < SS_LEAST_VOTERS ? 0 : group.count,
                         (ss_u32)ss_min(ss_sqrt(ss_max(steps2, 0.0)), SS_VOTES - 1),
                         (ss_u32)(ss_double_bits(ss_min(sigma2, 0x1.fp31)) >> 50) - 4 * (1023 - 32)};
    return vote;
}

#endif

#endif
