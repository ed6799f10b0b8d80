// The CPU's loops over a block of bodies in key order, for each SIMD level.
#pragma once

#include "common/simd.hpp"
#include "nbody/gravity/formulas/frame.h"
#include "nbody/stepping/move.h"

namespace starstream::nbody {

/// The bodies that go through the field and the kicks together, within the first-level cache.
inline constexpr int block_size = 256;

struct Block {
    int count;
    const ss_u32* order;  ///< each one's own index
    SsPhase* starts;      ///< of all bodies, in their own order
    double* position[3];
    double* velocity[3];
    SsVec3* gravity;  ///< the whole pull at a window's start, and then the far
    const float* near[3];
    SsPoint* points;  ///< or, if null, their parts
    float* high[3];
    float* low[3];
    SsFrame frame;
};

/// The external field at the block's bodies, and the frame's acceleration.
struct BlockField {
    alignas(64) double axis[3][block_size];
    double frame[3];
};

// clang-format off
SS_SIMD_DECLARE(
    /// Copies the starts to the positions and velocities.
    void begin_block(const Block& block);
    void leave_block(const SsMove& move, const Block& block, const BlockField& field);
    /// `seen` may be null.
    void look_at_block(const SsMove& move, const Block& block, const BlockField& field, SsPhase* seen);
    /// Copies them back after the first part of the closing kick, and returns their sum of ss_magnitude.
    ss_u32 end_block(const SsMove& move, const Block& block, double softening))
// clang-format on

}  // namespace starstream::nbody
