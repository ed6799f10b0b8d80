#pragma once

#include <string>
#include <string_view>

#include "app/session.hpp"

namespace starstream::app {

/// "nbody" or "separation", as checkpoints store it; "tool" for the rest.
[[nodiscard]] std::string_view application_name(Application application);

/// Such as "milkyway_nbody 1.0.0 Linux x86_64 Starstream, arithmetic version 1".
[[nodiscard]] std::string version_line(Application application);

[[nodiscard]] std::string_view copyright_notice();

}  // namespace starstream::app
