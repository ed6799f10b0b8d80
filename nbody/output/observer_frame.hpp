// The Sun and the stream frame of a run, as its body files carry them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "common/vec3.hpp"
#include "nbody/context.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

struct ObserverFrame {
    double sun_distance = 0;  ///< kpc
    Vec3 sun_velocity{};      ///< kpc/Gyr
    /// Phi, theta and psi in degrees, if the workunit has a histogram.
    std::optional<std::array<double, 3>> stream_angles;
    bool left_handed = true;

    bool operator==(const ObserverFrame&) const = default;
};

[[nodiscard]] ObserverFrame observer_frame(const Context& context,
                                           const std::optional<HistogramSettings>& settings);

/// The workunit's keys and their values, as in "sunGCDist = 8kpc". Other programs count a body file's header
/// lines, the commas in them or the bare numbers, so this joins an existing line and adds none of those.
[[nodiscard]] std::string format_frame(const ObserverFrame& frame);

/// The frame in a file's header, if all of it is there.
[[nodiscard]] std::optional<ObserverFrame> find_frame(std::string_view header);

}  // namespace starstream::nbody
