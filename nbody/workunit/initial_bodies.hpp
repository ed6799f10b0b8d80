// The file of `manual_bodies`: one body a line, as "kind id x y z vx vy vz mass". `FirstColumn` has the
// kinds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nbody/body_rows.hpp"

namespace starstream::nbody {

/// Throws an InputError with `name`, the line and the cause.
[[nodiscard]] std::vector<Body> parse_initial_bodies(std::string_view text, const std::string& name);

}  // namespace starstream::nbody
