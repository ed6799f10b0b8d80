#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "cl_util/engine.hpp"
#include "common/error.hpp"
#include "nbody/body.hpp"
#include "nbody/dynamics.hpp"
#include "nbody/gravity/interactions.hpp"
#include "nbody/potentials/external_field.hpp"
#include "nbody/stepping/window.hpp"

namespace starstream::nbody {

/// A position or velocity is no longer finite.
struct DivergenceError : Error {
    using Error::Error;
};

/// A run after `steps_done` steps. Nothing here need outlive Stepper::add().
struct Start {
    const Dynamics& dynamics;
    const ExternalField& field;  ///< with a Lua function, the run takes the CPU on any engine
    double present_time;         ///< the run time that the bar takes as the present day
    std::span<const Body> bodies;
    std::int64_t steps_done;
    const Window* window = nullptr;  ///< that read() gave with the bodies. Without it, a new one begins.
};

class Leapfrog;
struct Run;

/// Evolves a batch of independent runs on one engine. A member's bits depend on neither the engine nor
/// the other members, nor on whether anyone looks, and it resumes exactly in any other stepper. Any call
/// throws DeviceError if the hardware fails.
class Stepper {
public:
    using Member = std::size_t;

    struct Stride {
        Member member;
        std::int64_t steps;
        /// From this step of the run on, a view of the bodies is kept after each step.
        std::int64_t watched_from = std::numeric_limits<std::int64_t>::max();
    };

    /// A GPU's memory is laid out for `members` at once, as far as it has room for them.
    explicit Stepper(cl_util::Engine engine, std::size_t members = 1);
    ~Stepper();
    Stepper(Stepper&&) noexcept;
    Stepper& operator=(Stepper&&) noexcept;

    /// Whether it is worth stepping another member beside so many, which have so many bodies in all.
    [[nodiscard]] bool has_room(std::size_t members, std::size_t bodies) const;

    Member add(const Start& start);
    void remove(Member member);

    /// Works for at most about `seconds`, and sets each stride's `steps` to those that it took of them. It
    /// always takes some, and with 0 seconds at most one each. A GPU may still be at work on return.
    void advance(std::span<Stride> strides, double seconds);
    /// Takes all members so many steps.
    void advance(std::int64_t steps);

    /// Returns once the device is idle.
    void wait();

    /// Whether a member's own error, such as a Lua potential's, has stopped it. Reading it throws that.
    [[nodiscard]] bool has_failed(Member member) const;

    /// Overwrites the positions and velocities in `bodies` with a member's, and `window` with what else it
    /// needs to resume. Throws that member's error, DivergenceError or DeviceError, and then changes neither.
    void read(Member member, std::span<Body> bodies, Window* window = nullptr);

    /// The views of the latest advance(), of which the last shows the present step. They last until the next
    /// advance(), add() or read() of any member.
    [[nodiscard]] std::size_t views(Member member) const;
    /// The bodies that are not dark, in their order. The dark ones follow as far as there is room.
    void read_stars(Member member, std::size_t view, std::span<SsPhase> stars);
    /// All the bodies. If it throws, `bodies` is as it was.
    void read_view(Member member, std::size_t view, std::vector<PhasePoint>& bodies);

    /// The time spent in each phase since the last call. On a GPU it needs a device opened with profiling.
    [[nodiscard]] std::vector<cl_util::KernelTime> take_profile();

    /// A member's latest walk of the tree. Only the CPU counts it; a GPU's is the same.
    [[nodiscard]] Interactions interactions(Member member) const;

private:
    void place(Run& run, const Start& start, std::span<const SsPhase> bodies);
    void take(std::span<Stride> strides);

    cl_util::Engine engine_;
    std::size_t expected_;
    std::vector<std::unique_ptr<Leapfrog>> leapfrogs_;
    std::map<Member, std::unique_ptr<Run>> runs_;
    Member next_member_ = 0;
};

/// The bodies of `start` after `steps` more steps.
[[nodiscard]] std::vector<Body> evolve(const cl_util::Engine& engine, const Start& start, std::int64_t steps);

/// Evolves a small fixed batch in a fixed galaxy on a CPU engine. Throws Error unless it gets the known
/// answer.
void check_cpu(const cl_util::Engine& engine);

/// Evolves a small fixed batch on the engine's GPU and on the CPU, with the same kinds of gravity and
/// field as the job, and through every kernel. Throws DeviceError unless every bit agrees.
void check_device(const cl_util::Engine& engine, const Start& job);

}  // namespace starstream::nbody
