#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/error.hpp"
#include "nbody/output/body_file.hpp"
#include "nbody/scoring/histogram.hpp"
#include "nbody/workunit/workunit.hpp"

namespace starstream::nbody {

/// The workunit's histogram settings are missing or faulty, or the data do not fit them.
struct HistogramError : InputError {
    using InputError::InputError;
};

struct SimulationInputs {
    Script script;
    std::optional<Histogram> data{};  ///< asks for a score

    /// Without this and without data, a missing or faulty `makeHistogram` is only a warning.
    bool needs_histogram = false;

    BodyColumns body_columns = BodyColumns::by_workunit;

    /// The path for a file of `InitialOutput` or `MultiOutput`, given its name. Unset, none is written.
    std::function<std::string(const std::string&)> snapshot_path{};
};

}  // namespace starstream::nbody
