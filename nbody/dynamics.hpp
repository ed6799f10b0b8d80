#pragma once

#include <cstdint>

#include "nbody/softening.hpp"

namespace starstream::nbody {

inline constexpr std::int64_t max_steps = (std::int64_t{1} << 32) - 2;

enum class Criterion { exact, tree_code, sw93, bh86 };

/// The steps of a run, and the bodies' gravity on each other.
struct Dynamics {
    double time_evolve = 0;  ///< Gyr
    double timestep = 0;     ///< Gyr
    std::int64_t steps = 0;  ///< that are run; a workunit may stop short of time_evolve, or go past it

    Softening softening;
    Criterion criterion = Criterion::tree_code;
    double theta = 0;

    bool operator==(const Dynamics&) const = default;
};

}  // namespace starstream::nbody
