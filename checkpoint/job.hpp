#pragma once

#include <cstdint>

#include "checkpoint/bytes.hpp"
#include "cl_util/engine.hpp"

namespace starstream::checkpoint {

/// What the choice of a device needs to know of a job.
struct Workload {
    double core_seconds = 0;  ///< a rough time for the work that is left, on one CPU core with SIMD
    bool cpu_only = false;    ///< no GPU can do it, as with a Lua potential
};

/// A long computation that can stop anywhere and go on anywhere, to the same bits. Its caller does:
///
///     restore (if there is a checkpoint), workload, check_device (for a GPU), use_engine,
///     then advance until finished, with wait, save and progress in between.
///
/// Any call but use_engine() with a CPU engine may throw DeviceError. The job must then still hold,
/// on the host, a consistent earlier state (the start, or that of the last save at the least), from
/// which use_engine() goes on.
class Job {
public:
    virtual ~Job() = default;

    /// A hash() of all the *inputs* that decide the result: workunit, arguments, seed and data. It
    /// leaves out devices, threads, paths, output flags and anything computed, so that it is the
    /// same in every release.
    [[nodiscard]] virtual std::uint64_t identity() const = 0;

    [[nodiscard]] virtual Workload workload() const = 0;

    /// Solves a small problem of the job's kind on the engine's GPU and on the CPU, and throws
    /// DeviceError unless every bit agrees. It leaves the job as it was.
    virtual void check_device(const cl_util::Engine& engine) const = 0;

    /// Drops whatever the engine before held, without waiting for it or reading from it, and goes
    /// on from the last state that the host holds. To lose no work, save() first.
    virtual void use_engine(const cl_util::Engine& engine) = 0;

    /// Works for about `seconds`, or until finished. It always gets somewhere: with 0 seconds it
    /// takes the smallest step that there is. A GPU may still be at work on return.
    virtual void advance(double seconds) = 0;

    /// Returns once the device is idle.
    virtual void wait() = 0;

    /// Once true, the host holds all the results.
    [[nodiscard]] virtual bool finished() const = 0;

    /// The share of the whole job's time that is done, from 0 to 1. It is right after restore().
    [[nodiscard]] virtual double progress() const = 0;

    /// Brings the state to the host and writes all of it, after a u32 version of its layout.
    virtual void save(Writer& writer) = 0;

    /// Throws CheckpointError for a state of the same identity that is yet another run's: a later
    /// release wrote it, or from files that the identity does not cover and that have changed.
    virtual void check_state(Reader& /*reader*/) const {}

    /// Takes the state that save() of this or any earlier release wrote for the same identity.
    /// Throws CheckpointError, leaving the job as it was, if the state does not fit.
    virtual void restore(Reader& reader) = 0;
};

}  // namespace starstream::checkpoint
