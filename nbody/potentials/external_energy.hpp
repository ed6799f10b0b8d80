#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nbody/potentials/external_field.hpp"

namespace starstream::nbody {

/// The external Phi at each position after `steps_done` steps of a run, in kpc^2/Gyr^2. It includes that of
/// the frame's acceleration. Throws InputError if field.needs_cpu(): a Lua function gives only an
/// acceleration.
[[nodiscard]] std::vector<double> external_potential(const ExternalField& field, double timestep,
                                                     double present_time, std::int64_t steps_done,
                                                     std::span<const Vec3> positions);

}  // namespace starstream::nbody
