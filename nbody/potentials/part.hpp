// One term of the external field, as plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/vec3.hpp"
#include "nbody/potentials/kinds/constants.h"

namespace starstream::nbody {

/// What a tabulated formula interpolates, for unit mass.
struct Table {
    SsGrid grid{};
    std::vector<double> values;
    std::vector<double> potential;  ///< Phi, for a formula whose values do not give it. No device needs it.
};

/// A steady turn about z. The angle from the x axis is angle - pattern_speed t, with t = 0 today, so a
/// positive speed goes the way of the Galaxy's rotation.
struct Spin {
    double angle = 0;          ///< rad
    double pattern_speed = 0;  ///< rad/Gyr
};

/// It has `axes` and lies at `origin`; all of that spins; and the whole is carried along its path.
struct Part {
    std::string kind;                ///< a name in kinds()
    std::vector<double> parameters;  ///< in the order of that kind's
    std::optional<Table> table{};    ///< of the expansion of a user's density
    std::vector<Vec3> axes{};        ///< its own x, y and z, or none if they are the Galaxy's
    Vec3 origin{};                   ///< kpc
    std::optional<Spin> spin{};
    std::optional<std::uint64_t> path{};  ///< an index into ExternalField::paths
};

}  // namespace starstream::nbody
