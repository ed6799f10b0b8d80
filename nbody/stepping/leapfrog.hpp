// The order of a step, which both steppers share.
#pragma once

#include "nbody/gravity/settings.hpp"
#include "nbody/potentials/schedule.hpp"
#include "nbody/stepping/move.h"
#include "nbody/stepping/stepper.hpp"

namespace starstream::nbody {

/// Between calls the positions and their self-gravity are those after `steps_done_` steps. The
/// velocities lack that step's last half kick until someone reads them.
class Leapfrog {
public:
    virtual ~Leapfrog() = default;

    // These are the Stepper's, for one member.
    virtual void advance(std::int64_t steps) = 0;
    virtual void wait() = 0;
    void read(std::span<Body> bodies);
    [[nodiscard]] virtual std::vector<cl_util::KernelTime> take_profile() = 0;
    [[nodiscard]] virtual Interactions interactions() const { return {}; }

protected:
    Leapfrog(const cl_util::Engine& engine, const Start& start);

    void step();

    virtual void move(const SsMove& move) = 0;
    /// Computes the self-gravity at the current positions.
    virtual void compute_gravity() = 0;

    /// All x, then all y, then all z, of the positions and of the velocities.
    struct Columns {
        std::vector<double> positions;
        std::vector<double> velocities;
    };
    /// Brings `columns_` up to date.
    virtual void fetch() = 0;

    cl_util::Engine engine_;
    GravitySettings gravity_;
    FieldSchedule schedule_;
    int count_;
    Columns columns_;
    std::int64_t steps_done_;

private:
    [[nodiscard]] SsMove next_move(int kicks, bool drift) const;

    double timestep_;
    bool started_ = false;
    bool kick_owed_ = false;
};

[[nodiscard]] std::unique_ptr<Leapfrog> make_cpu_leapfrog(const cl_util::Engine& engine, const Start& start);
[[nodiscard]] std::unique_ptr<Leapfrog> make_gpu_leapfrog(const cl_util::Engine& engine, const Start& start);

}  // namespace starstream::nbody
