#pragma once

#include "cl_util/engine.hpp"

namespace starstream::cl_util {

/// Whether a job's kernels need double precision.
enum class Doubles {
    optional,
    or_cpu,  ///< without it the job takes the CPU, even under a named back end
    needed
};

/// What the choice of a device needs to know of a job.
struct Workload {
    double core_seconds = 0;  ///< a rough time for the work that is left, on one CPU core with SIMD
    bool cpu_only = false;    ///< no GPU can do it, as with a Lua potential
    Doubles doubles = Doubles::optional;
};

/// Work that a Runner can put on any device, and move to another, with the same bits.
///
/// Any call but use_engine() with a CPU engine may throw DeviceError. The job must then still hold,
/// on the host, a consistent earlier state, from which use_engine() goes on.
class Job {
public:
    virtual ~Job() = default;

    [[nodiscard]] virtual Workload workload() const = 0;

    /// Solves a small problem of the job's kind on a CPU engine, and throws Error unless it gets the known
    /// answer.
    virtual void check_cpu(const Engine& engine) const = 0;

    /// Solves a small problem of the job's kind on the engine's GPU and on the CPU, and throws
    /// DeviceError unless every bit agrees. It leaves the job as it was.
    virtual void check_device(const Engine& engine) const = 0;

    /// Drops whatever the engine before held, without waiting for it or reading from it, and goes
    /// on from the last state that the host holds.
    virtual void use_engine(const Engine& engine) = 0;
};

/// A job with an end, towards which it is advanced in slices of time.
class LongJob : public Job {
public:
    /// Works for about `seconds`, or until finished. It always gets somewhere: with 0 seconds it
    /// takes the smallest step that there is. A GPU may still be at work on return.
    virtual void advance(double seconds) = 0;

    /// Returns once the device is idle.
    virtual void wait() = 0;

    /// Brings the state to the host, so that a lost device takes nothing with it.
    virtual void synchronise() = 0;

    /// Once true, the host holds all the results.
    [[nodiscard]] virtual bool finished() const = 0;

    /// The share of the whole job's time that is done, from 0 to 1.
    [[nodiscard]] virtual double progress() const = 0;
};

}  // namespace starstream::cl_util
