#pragma once

#include <memory>
#include <span>

#include "cl_util/engine.hpp"
#include "nbody/gravity/interactions.hpp"
#include "nbody/gravity/settings.hpp"

namespace starstream::nbody {

/// The tree code for bodies that the host moves, of which there are more than SS_GROUP_SIZE. On a GPU,
/// walk() and sum_neighbours() only queue their work, and the host is free until it calls wait().
class GravityTree {
public:
    virtual ~GravityTree() = default;

    virtual void build(const SsPhase* bodies, ss_u32 magnitude_sum) = 0;
    [[nodiscard]] virtual SsSurvey survey(const SsPhase* bodies) = 0;

    /// Finds each body's self-gravity, in kpc/Gyr^2 and in key order, and lists the neighbours.
    virtual Interactions walk(double travel, SsVec3* accelerations) = 0;
    virtual void sum_neighbours() = 0;

    [[nodiscard]] virtual bool is_busy() const { return false; }
    virtual void wait() {}
    /// After the wait for a walk, completes its accelerations for some ranks. Any thread may call
    /// it.
    virtual void receive(int /*first*/, int /*count*/) {}

    /// The bodies in key order. Move them before sum_neighbours(), which needs nothing else of the tree. A
    /// tree has either whole points, or six columns of their high parts and then their low parts.
    [[nodiscard]] virtual SsPoint* points() { return nullptr; }
    [[nodiscard]] virtual float* point_columns() { return nullptr; }
    /// Each one's own index.
    [[nodiscard]] virtual const ss_u32* order() const = 0;
    /// The neighbours' pull as all x, then all y, then all z, in key order and in the tree's units.
    [[nodiscard]] virtual const float* near_pulls() const = 0;
    [[nodiscard]] virtual const SsFrame& frame() const = 0;
};

/// On the engine's GPU, which has no double precision.
[[nodiscard]] std::unique_ptr<GravityTree> make_gpu_tree(const cl_util::Engine& engine,
                                                         const GravitySettings& settings,
                                                         std::span<const Body> bodies);

}  // namespace starstream::nbody
