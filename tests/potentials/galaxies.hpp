// One example of each kind of part, with its potential written out apart from the library's formulas.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/vec3.hpp"
#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

struct ExampleGalaxy {
    std::string name;
    Potential potential;
    std::function<double(Vec3)> phi;  ///< at example_time
    double tolerance = 1e-6;          ///< of the acceleration, as a fraction of its size
    bool has_density = true;
};

inline constexpr double example_time = -0.03;

[[nodiscard]] const std::vector<ExampleGalaxy>& example_galaxies();

/// The bulge, disk and halo of the production workunits.
[[nodiscard]] Potential milky_way();

}  // namespace starstream::nbody
