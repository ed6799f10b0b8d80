#pragma once

#include "nbody/workunit/initial_bodies.hpp"

namespace starstream::nbody {

inline std::vector<Body> parse_body_file(std::string_view text, const std::string& name) {
    return parse_initial_bodies(text, name);
}

inline std::vector<Body> read_body_file(const std::string& path) {
    return parse_initial_bodies(read_file(path, max_body_file_bytes), path);
}

}  // namespace starstream::nbody
