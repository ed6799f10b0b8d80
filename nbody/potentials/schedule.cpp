#include "nbody/potentials/schedule.hpp"

#include <algorithm>
#include <vector>

#include "nbody/potentials/lmc.hpp"

namespace starstream::nbody {

/// It is integrated as far as it is asked for, and then kept.
class FieldSchedule::LmcPath {
public:
    LmcPath(std::span<const Part> parts, const WorkunitLmc& lmc)
        : forces_(parts, lmc.model, lmc.reach),
          shifts_(lmc.start.shifts),
          points_{{lmc.start.position, lmc.start.velocity}} {}

    [[nodiscard]] Vec3 shift(std::size_t n) const { return n < shifts_.size() ? shifts_[n] : Vec3{}; }

    Vec3 position(std::size_t steps, const FieldSchedule& schedule) {
        while (points_.size() <= steps) {
            const std::size_t n = points_.size() - 1;
            const double time = schedule.time_after(static_cast<std::int64_t>(n));
            const double half = schedule.timestep_ / 2;
            // The drift comes before the first kick, as in the original: fitted models depend on it.
            PhasePoint lmc = points_.back();
            const Vec3 first = forces_.acceleration(time, lmc);
            lmc.position += lmc.velocity * schedule.timestep_;
            lmc.velocity += (first + shift(n)) * half;
            lmc.velocity += (forces_.acceleration(time, lmc) + shift(n + 1)) * half;
            points_.push_back(lmc);
        }
        return points_[steps].position;
    }

private:
    LmcForces forces_;
    std::vector<Vec3> shifts_;
    std::vector<PhasePoint> points_;
};

FieldSchedule::FieldSchedule(const ExternalField& external, double timestep, double present_time)
    : moving_(external),
      timestep_(timestep),
      present_time_(present_time),
      bar_lags_(external.from_workunit),
      lmc_(external.lmc ? std::make_unique<LmcPath>(external.parts, *external.lmc) : nullptr) {}

FieldSchedule::~FieldSchedule() = default;
FieldSchedule::FieldSchedule(FieldSchedule&&) noexcept = default;
FieldSchedule& FieldSchedule::operator=(FieldSchedule&&) noexcept = default;

double FieldSchedule::time_after(std::int64_t steps) const {
    return static_cast<double>(steps) * timestep_ - present_time_;
}

std::vector<Vec3> FieldSchedule::carriers(std::int64_t steps) const {
    if (lmc_) return {lmc_->position(static_cast<std::size_t>(steps), *this)};
    std::vector<Vec3> positions;
    for (const PhasePoint& point : moving_.carriers(time_after(steps))) positions.push_back(point.position);
    return positions;
}

Motion FieldSchedule::after(std::int64_t steps) const {
    // In the original a step's forces use the time at which it began.
    const double time = time_after(bar_lags_ ? std::max<std::int64_t>(steps - 1, 0) : steps);
    if (!lmc_) return moving_.at(time);
    const auto n = static_cast<std::size_t>(steps);
    const Vec3 lmc = lmc_->position(n, *this);
    return field().motion(time, {&lmc, 1}, lmc_->shift(n));
}

}  // namespace starstream::nbody
