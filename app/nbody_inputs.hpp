// From the files that the flags name, or from a checkpoint, to a simulation's inputs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/nbody_options.hpp"
#include "app/session.hpp"
#include "nbody/scoring/histogram_reader.hpp"
#include "nbody/simulation/inputs.hpp"

namespace starstream::app {

struct NamedText {
    std::string name;
    std::string text;
};

/// All that decides a result. A checkpoint holds it, so that a run can resume without -f or --seed.
struct NbodyRecipe {
    NamedText script;
    std::vector<std::string> arguments;
    std::uint32_t seed = 0;
    std::optional<NamedText> data;

    /// Whether both have the same script and arguments.
    [[nodiscard]] bool same_workunit(const NbodyRecipe& other) const {
        return script.text == other.script.text && arguments == other.arguments;
    }
};

[[nodiscard]] std::string encode(const NbodyRecipe& recipe);

/// Empty if a later release wrote it.
[[nodiscard]] std::optional<NbodyRecipe> decode_recipe(const std::string& bytes);

/// Reads the files of -f and -h, and takes what the flags leave open from `stored`.
[[nodiscard]] NbodyRecipe gather_recipe(const Session& session, const NbodyOptions& options,
                                        const std::optional<NbodyRecipe>& stored);

[[nodiscard]] nbody::SimulationInputs simulation_inputs(const Session& session, const NbodyOptions& options,
                                                        const NbodyRecipe& recipe);

}  // namespace starstream::app
