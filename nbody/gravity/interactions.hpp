#pragma once

#include <cstdint>

namespace starstream::nbody {

/// Counts of a walk's work, over all groups.
struct Interactions {
    std::int64_t judged = 0;      ///< cell and group
    std::int64_t distant = 0;     ///< cell and group
    std::int64_t cells = 0;       ///< cell and body
    std::int64_t points = 0;      ///< point and body
    std::int64_t neighbours = 0;  ///< neighbour and body, at each step of the window that follows
};

}  // namespace starstream::nbody
