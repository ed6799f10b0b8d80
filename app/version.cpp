#include "app/version.hpp"

#include <fmt/core.h>

#include "common/arithmetic.hpp"

namespace starstream::app {

std::string_view application_name(Application application) {
    if (application == Application::tool) return "tool";
    return application == Application::nbody ? "nbody" : "separation";
}

std::string version_line(Application application) {
    const std::string program = application == Application::tool
                                    ? "starstream"
                                    : fmt::format("milkyway_{}", application_name(application));
    return fmt::format("{} {} {} Starstream, arithmetic version {}", program, STARSTREAM_VERSION,
                       STARSTREAM_SYSTEM, arithmetic_version);
}

std::string_view copyright_notice() {
    return "Copyright (C) the Starstream contributors.\n"
           "You may share and change this program under the GNU General Public License, version 3 or later.\n"
           "It comes with no warranty.";
}

}  // namespace starstream::app
