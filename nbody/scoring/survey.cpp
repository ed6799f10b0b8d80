#include "nbody/scoring/survey.hpp"

#include <algorithm>

namespace starstream::nbody {

std::optional<Survey> survey_of(const Observation& observation, const HistogramSettings& settings) {
    if (!settings.track_degree) return std::nullopt;
    return Survey{observer_frame(observation, settings),
                  {settings.lambda_start, settings.lambda_end},
                  {settings.beta_start, settings.beta_end},
                  *settings.track_degree};
}

void measure_like(const Histogram& data, Observation& observation, HistogramSettings& settings) {
    if (!data.survey) return;
    const Survey& survey = *data.survey;
    set_frame(survey.frame, observation, settings);
    settings.lambda_start = survey.lambda_limits[0];
    settings.lambda_end = survey.lambda_limits[1];
    settings.lambda_bins = data.lambda_bins;
    settings.beta_start = survey.beta_limits[0];
    settings.beta_end = survey.beta_limits[1];
    settings.beta_bins = data.beta_bins;
    settings.track_degree = survey.track_degree;
}

void use_measured_terms(const Histogram& data, Observation& observation) {
    const auto measured = [&](Statistic statistic) {
        return std::ranges::any_of(data.bins,
                                   [=](const Bin& bin) { return bin.used && bin[statistic].has_value(); });
    };
    observation.use_beta_dispersion = measured(Statistic::beta_dispersion);
    observation.use_velocity_dispersion = measured(Statistic::velocity_dispersion);
    observation.use_beta_mean = measured(Statistic::beta_mean);
    observation.use_velocity_mean = measured(Statistic::velocity_mean);
    observation.use_distance = measured(Statistic::distance);
    observation.use_proper_motion =
        measured(Statistic::proper_motion_dec) || measured(Statistic::proper_motion_ra);
}

}  // namespace starstream::nbody
