// The Sun and the stream frame of a run, as its body files carry them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "nbody/scoring/observer_frame.hpp"

namespace starstream::nbody {

/// The workunit's keys and their values, as in "sunGCDist = 8kpc". Other programs count a body file's header
/// lines, the commas in them or the bare numbers, so this joins an existing line and adds none of those.
[[nodiscard]] std::string format_frame(const ObserverFrame& frame);

/// The frame in a file's header, if all of it is there.
[[nodiscard]] std::optional<ObserverFrame> find_frame(std::string_view header);

}  // namespace starstream::nbody
