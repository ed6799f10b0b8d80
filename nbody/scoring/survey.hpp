// Measuring a model as its data were measured.
#pragma once

#include <optional>

#include "nbody/observation.hpp"
#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// What a histogram made with these records of them. Nothing unless the settings have a track's degree.
[[nodiscard]] std::optional<Survey> survey_of(const Observation& observation,
                                              const HistogramSettings& settings);

/// Gives a model the Sun, frame, grid and track of the data, if they have a survey. Its terms stay.
void measure_like(const Histogram& data, Observation& observation, HistogramSettings& settings);

/// All that a model needs to be observed. Without settings it has no histogram.
struct ObservingSetup {
    Observation observation;
    std::optional<HistogramSettings> settings;
};

/// Switches on each dispersion and mean for which some used bin of the data has a value, and no other.
void use_measured_terms(const Histogram& data, Observation& observation);

}  // namespace starstream::nbody
