#include "nbody/potentials/external_energy.hpp"

#include <algorithm>

#include "nbody/potentials/schedule.hpp"

namespace starstream::nbody {

std::vector<double> external_potential(const ExternalField& field, double timestep, double present_time,
                                       std::int64_t steps_done, std::span<const Vec3> positions) {
    if (field.function)
        throw InputError("a Lua function as the potential gives accelerations, but no energy");
    const FieldSchedule schedule(field, timestep, present_time);
    const Motion motion = schedule.after(steps_done);
    std::vector<double> phi(positions.size());
    std::ranges::transform(positions, phi.begin(),
                           [&](Vec3 x) { return schedule.moving().potential(motion, x); });
    return phi;
}

}  // namespace starstream::nbody
