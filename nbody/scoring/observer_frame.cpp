#include "nbody/scoring/observer_frame.hpp"

namespace starstream::nbody {

ObserverFrame observer_frame(const Observation& observation,
                             const std::optional<HistogramSettings>& settings) {
    ObserverFrame frame{.sun_distance = observation.sun_distance,
                        .sun_velocity = observation.sun_velocity,
                        .left_handed = observation.left_handed,
                        .sun_height = observation.sun_height,
                        .galactic_centre = observation.galactic_centre};
    if (settings) frame.stream_angles = {settings->phi, settings->theta, settings->psi};
    return frame;
}

void set_frame(const ObserverFrame& frame, Observation& observation, HistogramSettings& settings) {
    observation.sun_distance = frame.sun_distance;
    observation.sun_velocity = frame.sun_velocity;
    observation.left_handed = frame.left_handed;
    observation.sun_height = frame.sun_height;
    observation.galactic_centre = frame.galactic_centre;
    if (!frame.stream_angles) return;
    settings.phi = (*frame.stream_angles)[0];
    settings.theta = (*frame.stream_angles)[1];
    settings.psi = (*frame.stream_angles)[2];
}

}  // namespace starstream::nbody
