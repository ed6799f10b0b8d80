// The time steps and softening lengths that workunits derive from their models. A function that
// refuses its arguments throws InputError.
#pragma once

#include <array>
#include <cstdint>

#include "nbody/initial_conditions/dwarf.hpp"
#include "nbody/level.hpp"

namespace starstream::nbody {

/// `correctTimestep`: the longest step up to `timestep` that divides `duration`.
[[nodiscard]] double correct_timestep(double duration, double timestep);

/// `calculateTimestep`, for a Plummer sphere.
[[nodiscard]] double plummer_timestep(double mass, double radius);

/// `calculateTimestep`, for a dwarf of two components.
[[nodiscard]] double dwarf_timestep(const Dwarf& first, const Dwarf& second, Level level);

/// The most terms, radius / step, that the sum below may have. A term takes some 5 ns.
inline constexpr std::int64_t max_integral_terms = 200'000'000;

/// `plummerTimestepIntegral(smalla, biga, Md, step)`: a Plummer sphere's mass within `radius`, as a
/// rectangle sum.
[[nodiscard]] double plummer_mass_sum(double radius, double scale_radius, double mass, double step = 1e-5);

/// `calculateEps2`, for `bodies` (truncated) in two concentric Plummer spheres. One sphere is
/// a2 = 1, m1 = 1, m2 = 0.
[[nodiscard]] double softening_squared(double bodies, double a1, double a2, double m1, double m2,
                                       bool old_rule);

/// `calculateEps2Dwarf`, for `bodies` (truncated) of one component.
[[nodiscard]] double dwarf_softening(const Dwarf& dwarf, double bodies, Level level);

/// `calculateEps2Dwarf`, for two components: {stars, cross, dark}. Both counts are truncated.
[[nodiscard]] std::array<double, 3> dwarf_softenings(const Dwarf& stars, const Dwarf& halo, double star_count,
                                                     double bodies, Level level);

}  // namespace starstream::nbody
