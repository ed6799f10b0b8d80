#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nbody/body.hpp"
#include "nbody/softening.hpp"

namespace starstream::nbody {

/// The bodies, sorted into the fewest classes that decide every pair's softening. Types that are
/// softened alike share a class, so a table of equal entries gives the bits of one number.
struct SofteningClasses {
    int count = 1;
    int bits = 0;                       ///< that a class's number takes in a key
    std::vector<double> eps2;           ///< count x count, in kpc^2
    std::vector<std::uint8_t> of_body;  ///< numbered in the order in which they first occur
};

/// `softening` must cover each body's type.
[[nodiscard]] SofteningClasses softening_classes(const Softening& softening, std::span<const Body> bodies);

}  // namespace starstream::nbody
