// Reading bodies back: the `-o` files of this program and of every release of MilkyWay@home's client that
// wrote masses, and files of initial bodies.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nbody/body.hpp"
#include "nbody/output/observer_frame.hpp"

namespace starstream::nbody {

struct StoredBodies {
    std::vector<Body> bodies;
    std::optional<ObserverFrame> frame;  ///< only this program's files carry one
};

/// The content decides the layout. `sun_distance` (kpc) serves a file that has l, b and r in place of x, y
/// and z. Throws an InputError with `name`, the line and the cause.
[[nodiscard]] StoredBodies parse_stored_bodies(std::string_view text, const std::string& name,
                                               double sun_distance);

}  // namespace starstream::nbody
