#pragma once

#include <vector>

#include "nbody/body.hpp"
#include "nbody/output/observer_frame.hpp"
#include "python/bindings/bindings.hpp"

namespace starstream::python {

/// The arrays of a `Bodies`, by name.
[[nodiscard]] nb::dict to_columns(const std::vector<nbody::Body>& bodies);

/// The fields of a `Frame`, by name.
[[nodiscard]] nb::dict to_fields(const nbody::ObserverFrame& frame);

}  // namespace starstream::python
