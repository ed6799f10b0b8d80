// A workunit's frames, for the functions of sky_formulas.hpp.
#pragma once

#include "nbody/observation.hpp"
#include "nbody/scoring/histogram_settings.hpp"
#include "nbody/scoring/sky_formulas.hpp"

namespace starstream::nbody {

[[nodiscard]] Sun sun_of(const Observation& observation);

/// From Galactic axes to the stream's. Without `left_handed` the pole is mirrored, and with it beta.
[[nodiscard]] Rotation stream_frame(const HistogramSettings& settings, bool left_handed = true);

}  // namespace starstream::nbody
