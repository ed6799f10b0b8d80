#pragma once

#include <memory>

#include "common/file_guard.hpp"
#include "nbody/simulation/model.hpp"

namespace starstream::python {

/// Python's Model: one that has passed validate(), and the guard of the files that it came from.
struct BoundModel {
    nbody::Model model;
    std::shared_ptr<FileGuard> files;
};

}  // namespace starstream::python
