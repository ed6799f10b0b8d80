// Units throughout the N-body library: kpc, Gyr, and the mass that makes G = 1.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/vec3.hpp"

namespace starstream::nbody {

inline constexpr double solar_masses_per_unit = 222288.47;

/// The most bodies in one simulation.
inline constexpr std::size_t max_bodies = std::size_t{1} << 24;

struct Body {
    Vec3 position{};
    Vec3 velocity{};
    double mass = 0;
    std::int32_t id = 0;  ///< a label; it may repeat
    bool dark = false;    ///< gravitates like any other, but is left out of histograms
};

}  // namespace starstream::nbody
