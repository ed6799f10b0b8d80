// From a workunit's script to a Model, after which no Lua runs but a potential that is a Lua function.
#pragma once

#include <optional>

#include "nbody/simulation/model.hpp"
#include "nbody/workunit/workunit.hpp"

namespace starstream::nbody {

struct WorkunitInputs {
    Script script;
    std::optional<Histogram> data{};  ///< asks for a score

    /// Without this and without data, a missing or faulty `makeHistogram` is only a warning.
    bool needs_histogram = false;
};

/// All of a model but its grid and data.
[[nodiscard]] Model to_model(Workunit workunit);

/// Adds those two, by calling `makeHistogram`. Throws HistogramError if what `inputs` ask for cannot be had.
void add_histogram(Model& model, const WorkunitInputs& inputs);

/// Both, for a workunit that is about to take its first step. It notes the starting virial ratio.
[[nodiscard]] Model load_model(Workunit workunit, const WorkunitInputs& inputs);

}  // namespace starstream::nbody
