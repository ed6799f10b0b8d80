// The external field at each step of a run.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "nbody/potentials/moving_field.hpp"

namespace starstream::nbody {

/// Nothing here depends on the bodies. Steps may be asked for in any order, by one thread at a time. A call
/// throws InputError if a path does not reach that far, or if the LMC's friction meets a negative density.
class FieldSchedule {
public:
    /// `present_time` is the run time that counts as today.
    FieldSchedule(const ExternalField& external, double timestep, double present_time);
    ~FieldSchedule();
    FieldSchedule(FieldSchedule&&) noexcept;
    FieldSchedule& operator=(FieldSchedule&&) noexcept;

    [[nodiscard]] const Field& field() const { return moving_.field(); }
    [[nodiscard]] const MovingField& moving() const { return moving_; }

    /// For the force evaluation that follows `steps` steps; 0 is the initial one. All have the same length,
    /// and they are equal unless field().moves().
    [[nodiscard]] Motion after(std::int64_t steps) const;

    /// Where each path is after `steps` steps, and how long after today that is, in Gyr.
    [[nodiscard]] std::vector<Vec3> carriers(std::int64_t steps) const;
    [[nodiscard]] double time_after(std::int64_t steps) const;

private:
    class LmcPath;

    MovingField moving_;
    double timestep_;
    double present_time_;
    bool bar_lags_;
    std::unique_ptr<LmcPath> lmc_;
};

}  // namespace starstream::nbody
