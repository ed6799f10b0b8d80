#pragma once

#include "python/bindings/bindings.hpp"

namespace starstream::python {

/// Histograms of catalogues and of bodies, and nbody::ObservingSetup.
void bind_catalogue(nb::module_& module);

}  // namespace starstream::python
