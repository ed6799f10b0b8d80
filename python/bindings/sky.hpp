#pragma once

#include "nbody/scoring/observer_frame.hpp"
#include "python/bindings/bindings.hpp"

namespace starstream::python {

using Values = nb::ndarray<const double, nb::shape<-1>, nb::c_contig, nb::device::cpu>;

/// A `Frame`, as a model is observed with it. The settings hold only its angles.
struct FrameSettings {
    explicit FrameSettings(const nb::handle& frame);

    nbody::Observation observation;
    nbody::HistogramSettings settings;
};

/// Conversions between the bodies' coordinates and an observer's.
void bind_sky(nb::module_& module);

}  // namespace starstream::python
