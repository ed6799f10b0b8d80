// A run's settings as text for people. No line holds a date, a path or a device.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "nbody/context.hpp"
#include "nbody/potentials/workunit_field.hpp"
#include "nbody/provenance.hpp"
#include "nbody/scoring/histogram_settings.hpp"
#include "nbody/scoring/score.hpp"

namespace starstream::nbody {

[[nodiscard]] std::string describe(const HistogramSettings& settings);
[[nodiscard]] std::string describe(const WorkunitField& field);

/// The settings that affect a run, under their Lua keys.
[[nodiscard]] std::string describe(const Context& context);

/// What a histogram file says of the state that it shows.
struct HistogramOrigin {
    std::size_t bodies = 0;
    double time = 0;  ///< Gyr
    double tracked_score = worst_score;
    double bar_time_error = 0;   ///< by how many Gyr that state is past the bar's present day
    double bar_angle_error = 0;  ///< rad
};

/// The `# KEY = VALUE` lines that head a histogram file.
[[nodiscard]] std::string histogram_comments(const Dynamics& dynamics, const Observation& observation,
                                             const HistogramSettings& settings, const Provenance& provenance,
                                             const HistogramOrigin& origin);

}  // namespace starstream::nbody
