// Checks on the Galaxy that a workunit describes. Each throws an InputError that names the Lua key.
#pragma once

#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

/// For a constructor. Disks are checked only on use.
void validate(const Spherical& spherical);

/// For a constructor: checks the halo, and sets c1 to c3 if it is triaxial.
[[nodiscard]] Halo validated(Halo halo);

/// For a potential that is about to be used: checks every part, recomputes c1 to c3, and warns of a
/// triaxial halo whose density may be negative.
[[nodiscard]] Potential validated(Potential potential);

}  // namespace starstream::nbody
