#include "nbody/potentials/schedule.hpp"

#include <algorithm>
#include <vector>

#include "nbody/potentials/lmc.hpp"

namespace starstream::nbody {

class FieldSchedule::Path {
public:
    Path(const LmcModel& model, const Potential& potential, const LmcStart& start)
        : forces_(potential, model), shifts_(start.shifts), points_{{start.position, start.velocity}} {}

    [[nodiscard]] Vec3 shift(std::size_t n) const { return n < shifts_.size() ? shifts_[n] : Vec3{}; }

    PhasePoint after(std::int64_t steps, const FieldSchedule& schedule) {
        const auto wanted = static_cast<std::size_t>(steps);
        while (points_.size() <= wanted) {
            const std::size_t n = points_.size() - 1;
            const SsFieldStep galaxy = schedule.galaxy_in_step(static_cast<std::int64_t>(n));
            const double half = schedule.timestep_ / 2;
            // The drift comes before the first kick, as in the original: fitted models depend on it.
            PhasePoint lmc = points_.back();
            const Vec3 first = forces_.acceleration(galaxy, lmc);
            lmc.position += lmc.velocity * schedule.timestep_;
            lmc.velocity += (first + shift(n)) * half;
            lmc.velocity += (forces_.acceleration(galaxy, lmc) + shift(n + 1)) * half;
            points_.push_back(lmc);
        }
        return points_[wanted];
    }

private:
    LmcForces forces_;
    std::vector<Vec3> shifts_;
    std::vector<PhasePoint> points_;
};

FieldSchedule::FieldSchedule(const ExternalField& external, double timestep, double present_time)
    : potential_(external.potential.value_or(Potential{})),
      timestep_(timestep),
      present_time_(present_time),
      lmc_(external.lmc ? std::make_unique<Path>(external.lmc_model, potential_, *external.lmc) : nullptr) {}

FieldSchedule::~FieldSchedule() = default;
FieldSchedule::FieldSchedule(FieldSchedule&&) noexcept = default;
FieldSchedule& FieldSchedule::operator=(FieldSchedule&&) noexcept = default;

SsFieldStep FieldSchedule::galaxy_in_step(std::int64_t n) const {
    return galaxy_at(potential_, static_cast<double>(n) * timestep_ - present_time_);
}

SsFieldStep FieldSchedule::after(std::int64_t steps) const {
    // The bar lags by one step, as in the original: a step's forces use the time at which it began.
    SsFieldStep step = galaxy_in_step(std::max<std::int64_t>(steps - 1, 0));
    step.lmc = lmc_position(steps);
    return step;
}

Vec3 FieldSchedule::shift(std::int64_t n) const {
    return lmc_ ? lmc_->shift(static_cast<std::size_t>(n)) : Vec3{};
}

Vec3 FieldSchedule::lmc_position(std::int64_t steps) const {
    return lmc_ ? lmc_->after(steps, *this).position : Vec3{};
}

Vec3 FieldSchedule::lmc_velocity(std::int64_t steps) const {
    return lmc_ ? lmc_->after(steps, *this).velocity : Vec3{};
}

}  // namespace starstream::nbody
