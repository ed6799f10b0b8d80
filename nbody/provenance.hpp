#pragma once

#include <string>

namespace starstream::nbody {

/// What the headers of output files say of a model's origin. None of it changes a result.
struct Provenance {
    double time_back = 0;  ///< Gyr
    std::string field;     ///< lines of "KEY = VALUE"

    bool operator==(const Provenance&) const = default;
};

}  // namespace starstream::nbody
