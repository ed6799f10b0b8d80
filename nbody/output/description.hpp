// A run's settings as text for people. No line holds a date, a path or a device.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "nbody/context.hpp"
#include "nbody/potentials/workunit_field.hpp"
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
    double present_time = 0;  ///< the run time that the bar took as the present day
};

/// The `# KEY = VALUE` lines that head a histogram file.
[[nodiscard]] std::string histogram_comments(const Context& context, const WorkunitField& field,
                                             const HistogramSettings& settings,
                                             const HistogramOrigin& origin);

}  // namespace starstream::nbody
