#pragma once

#include <array>
#include <memory>
#include <vector>

#include "common/file_guard.hpp"
#include "nbody/simulation/model.hpp"
#include "python/bindings/bindings.hpp"

namespace starstream::python {

/// Python's Model: one that has passed validate(), and the guard of the files that it came from.
struct BoundModel {
    nbody::Model model;
    std::shared_ptr<FileGuard> files;
};

/// A system's softening among its stars, across, and among its dark bodies, in kpc.
using Lengths = std::array<double, 3>;

/// Those of a `Bodies`. Throws an InputError that gives the index of one that no run could take.
[[nodiscard]] std::vector<nbody::Body> checked_bodies(const nb::handle& given);

}  // namespace starstream::python
