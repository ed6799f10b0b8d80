#pragma once

#include <cstdint>

namespace starstream::nbody {

/// The columns of a run's body files, and the steps at which it writes one.
struct OutputSettings {
    bool simple_output = true;
    bool stream_coordinate_output = false;  ///< `OutputLB`
    bool initial_output = false;
    bool multi_output = false;
    std::int64_t output_frequency = 1000;

    bool operator==(const OutputSettings&) const = default;
};

}  // namespace starstream::nbody
