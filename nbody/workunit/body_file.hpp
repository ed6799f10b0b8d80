// The file of `manual_bodies`: one body a line, as "kind id x y z vx vy vz mass". A negative kind is dark.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nbody/body.hpp"

namespace starstream::nbody {

/// Throws an InputError with `name`, the line and the cause.
[[nodiscard]] std::vector<Body> parse_body_file(std::string_view text, const std::string& name);

[[nodiscard]] std::vector<Body> read_body_file(const std::string& path);

}  // namespace starstream::nbody
