// All that decides a simulation's results, as plain data. A Lua workunit, Python and a checkpoint each load
// one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"
#include "nbody/body.hpp"
#include "nbody/dynamics.hpp"
#include "nbody/observation.hpp"
#include "nbody/output_settings.hpp"
#include "nbody/potentials/external_field.hpp"
#include "nbody/provenance.hpp"
#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// The histogram's settings are missing or faulty, or the data do not fit them.
struct HistogramError : InputError {
    using InputError::InputError;
};

struct Model {
    std::vector<Body> bodies;
    Dynamics dynamics;
    ExternalField field;

    Observation observation;
    std::optional<HistogramSettings> grid;  ///< asks for a histogram
    std::optional<Histogram> data;          ///< asks for a score, and needs a grid

    OutputSettings output;
    Provenance provenance;
};

/// What the user calls the settings that Lua and Python name differently. The defaults are Lua's keys.
struct SettingNames {
    std::string_view duration = "timeEvolve";
    SofteningName softening{};
};

/// Throws InputError, naming the setting or the body at fault, or HistogramError. A Simulation calls it.
void validate(const Model& model);

/// The parts of that which a loader needs before it makes the bodies.
void validate(const Dynamics& dynamics, const SettingNames& names = {});
void validate(const Observation& observation);
void validate(const OutputSettings& output);

/// What is wrong with a body, as the end of a sentence, if anything is.
[[nodiscard]] std::optional<std::string> fault_of(const Body& body, const Softening& softening);

}  // namespace starstream::nbody
