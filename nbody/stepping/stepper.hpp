#pragma once

#include <cstdint>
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

/// Evolves one pass of a simulation. Bodies taken from any stepper resume exactly on any other:
/// the step count and the bodies are the whole state.
class Stepper {
public:
    virtual ~Stepper() = default;

    /// Takes `steps` steps. A GPU may still be at work on the last few when this returns, so that
    /// many short calls cost no more than one long one. Throws DeviceError if the hardware fails.
    virtual void advance(std::int64_t steps) = 0;

    /// Returns once the device is idle.
    virtual void wait() = 0;

    /// Overwrites the positions and velocities in `bodies` with the current ones. Throws
    /// DivergenceError or DeviceError, leaving `bodies` as they were.
    virtual void read(std::span<Body> bodies) = 0;

    /// The time spent in each phase since the last call. On a GPU it needs a device opened with profiling.
    [[nodiscard]] virtual std::vector<cl_util::KernelTime> take_profile() = 0;

    /// The last step's work in the tree. Only the CPU counts it; a GPU's is the same.
    [[nodiscard]] virtual Interactions interactions() const { return {}; }
};

/// A stepper for `bodies` as they are after `steps_done` steps. `present_time` is the run time that
/// the bar takes as the present day. A Lua function as the field needs an engine without a GPU.
[[nodiscard]] std::unique_ptr<Stepper> make_stepper(const cl_util::Engine& engine, const Dynamics& dynamics,
                                                    const ExternalField& field, double present_time,
                                                    std::span<const Body> bodies, std::int64_t steps_done);

/// Evolves a small fixed problem on the engine's GPU and on the CPU, with the same kinds of gravity
/// and field as the job. Throws DeviceError unless every bit agrees.
void check_device(const cl_util::Engine& engine, const Dynamics& dynamics, const ExternalField& field);

}  // namespace starstream::nbody
