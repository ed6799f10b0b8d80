// The Sun and a stream's frame, as one value that files and Python can hold.
#pragma once

#include <array>
#include <optional>

#include "common/vec3.hpp"
#include "nbody/observation.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// Observation and HistogramSettings describe the members.
struct ObserverFrame {
    double sun_distance = 0;  ///< kpc
    Vec3 sun_velocity{};      ///< kpc/Gyr
    /// Phi, theta and psi in degrees, if there is a stream.
    std::optional<std::array<double, 3>> stream_angles{};
    bool left_handed = true;
    double sun_height = 0;  ///< kpc
    std::optional<Vec3> galactic_centre{};

    bool operator==(const ObserverFrame&) const = default;
};

[[nodiscard]] ObserverFrame observer_frame(const Observation& observation,
                                           const std::optional<HistogramSettings>& settings);

/// The reverse of observer_frame(). Without stream angles, the settings stay as they are.
void set_frame(const ObserverFrame& frame, Observation& observation, HistogramSettings& settings);

}  // namespace starstream::nbody
