// A workunit's level: the release of MilkyWay@home's client whose meaning its inputs have.
#pragma once

#include <cstdint>

namespace starstream::nbody {

/// The minor part of the release, so 96 is 1.96. Workunits of earlier releases have the oldest level.
using Level = std::int32_t;

inline constexpr Level oldest_level = 93;
inline constexpr Level newest_level = 97;

}  // namespace starstream::nbody
