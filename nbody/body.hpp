// Units throughout the N-body library: kpc, Gyr, and the mass that makes G = 1.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/vec3.hpp"

namespace starstream::nbody {

inline constexpr double solar_masses_per_unit = 222288.47;

/// The most bodies in one simulation.
inline constexpr std::size_t max_bodies = std::size_t{1} << 24;

/// The types of the generators' bodies. Others come only from a file.
inline constexpr std::int32_t star_type = 1;
inline constexpr std::int32_t dark_type = -1;

constexpr std::int32_t plain_type(bool dark) { return dark ? dark_type : star_type; }

struct Body {
    Vec3 position{};
    Vec3 velocity{};
    double mass = 0;
    std::int32_t id = 0;            ///< a label; it may repeat
    std::int32_t type = star_type;  ///< never 0; it chooses the softening

    /// A dark body gravitates like any other, but is left out of histograms.
    [[nodiscard]] bool dark() const { return type < 0; }
};

}  // namespace starstream::nbody
