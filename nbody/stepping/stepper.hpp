#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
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

namespace starstream::nbody {

/// A position or velocity is no longer finite.
struct DivergenceError : Error {
    using Error::Error;
};

/// A run after `steps_done` steps, which with its bodies is its whole state. Nothing here need outlive
/// Stepper::add().
struct Start {
    const Dynamics& dynamics;
    const ExternalField& field;  ///< with a Lua function, the run takes the CPU on any engine
    double present_time;         ///< the run time that the bar takes as the present day
    std::span<const Body> bodies;
    std::int64_t steps_done;
};

class Leapfrog;

/// Evolves a batch of independent runs on one engine. A member's bits depend on neither the engine nor
/// the other members, so its bodies resume exactly in any other stepper. Any call throws DeviceError
/// if the hardware fails.
class Stepper {
public:
    using Member = std::size_t;

    struct Stride {
        Member member;
        std::int64_t steps;
    };

    explicit Stepper(cl_util::Engine engine);
    ~Stepper();
    Stepper(Stepper&&) noexcept;
    Stepper& operator=(Stepper&&) noexcept;

    /// Whether it is worth stepping another member beside so many, which have so many bodies in all.
    [[nodiscard]] bool has_room(std::size_t members, std::size_t bodies) const;

    Member add(const Start& start);
    void remove(Member member);

    /// Takes each member's own number of steps. A GPU may still be at work on the last few when this
    /// returns, so that many short calls cost no more than one long one.
    void advance(std::span<const Stride> strides);
    /// The same number for all.
    void advance(std::int64_t steps);

    /// Returns once the device is idle.
    void wait();

    /// Whether a member's own error, such as a Lua potential's, has stopped it. read() throws it.
    [[nodiscard]] bool has_failed(Member member) const;

    /// Overwrites the positions and velocities in `bodies` with a member's. Throws that member's error,
    /// DivergenceError or DeviceError, leaving `bodies` as they were.
    void read(Member member, std::span<Body> bodies);

    /// The time spent in each phase since the last call. On a GPU it needs a device opened with profiling.
    [[nodiscard]] std::vector<cl_util::KernelTime> take_profile();

    /// A member's last step's work in the tree. Only the CPU counts it; a GPU's is the same.
    [[nodiscard]] Interactions interactions(Member member) const;

private:
    struct Run {
        std::unique_ptr<Leapfrog> leapfrog;
        std::exception_ptr failure{};
    };

    cl_util::Engine engine_;
    std::map<Member, Run> runs_;
    Member next_member_ = 0;
};

/// The bodies of `start` after `steps` more steps.
[[nodiscard]] std::vector<Body> evolve(const cl_util::Engine& engine, const Start& start, std::int64_t steps);

/// Evolves a small fixed problem on the engine's GPU and on the CPU, with the same kinds of gravity
/// and field as the job. Throws DeviceError unless every bit agrees.
void check_device(const cl_util::Engine& engine, const Dynamics& dynamics, const ExternalField& field);

}  // namespace starstream::nbody
