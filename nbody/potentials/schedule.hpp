// How the external field changes during a run: the bar's clock and the LMC's path.
#pragma once

#include <cstdint>
#include <memory>

#include "nbody/potentials/external_field.hpp"
#include "nbody/potentials/field_constants.h"

namespace starstream::nbody {

/// Nothing here depends on the bodies. The LMC's path is integrated as far as it is asked for and
/// then kept, so steps may be asked for in any order, by one thread at a time. A call that extends the
/// path throws InputError if the LMC's friction meets a negative density.
class FieldSchedule {
public:
    /// `present_time` is the run time that the bar takes as the present day.
    FieldSchedule(const ExternalField& external, double timestep, double present_time);
    ~FieldSchedule();
    FieldSchedule(FieldSchedule&&) noexcept;
    FieldSchedule& operator=(FieldSchedule&&) noexcept;

    /// For the force evaluation that follows `steps` steps; 0 is the initial one.
    [[nodiscard]] SsFieldStep after(std::int64_t steps) const;

    /// The frame's acceleration. Step n adds shift(n) in its first half kick and shift(n + 1) in its
    /// second. It is zero without the LMC.
    [[nodiscard]] Vec3 shift(std::int64_t n) const;

    /// The LMC after `steps` steps; zero without one.
    [[nodiscard]] Vec3 lmc_position(std::int64_t steps) const;
    [[nodiscard]] Vec3 lmc_velocity(std::int64_t steps) const;

private:
    class Path;
    [[nodiscard]] SsFieldStep galaxy_in_step(std::int64_t n) const;

    Potential potential_;
    double timestep_;
    double present_time_;
    std::unique_ptr<Path> lmc_;
};

}  // namespace starstream::nbody
