#include "nbody/simulation/model.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <string_view>

#include "nbody/present_time.hpp"
#include "nbody/scoring/binning.hpp"

namespace starstream::nbody {
namespace {

void require(bool condition, std::string_view key, std::string_view rule) {
    if (!condition) throw InputError(fmt::format("'{}' must be {}", key, rule));
}

void require_time(double time, std::string_view key) {
    require(std::isfinite(time), key, "finite");
    require(time > std::numeric_limits<double>::epsilon(), key, "above 2^-52");
}

}  // namespace

void validate(const Dynamics& dynamics, const SettingNames& names) {
    require_time(dynamics.time_evolve, names.duration);
    require_time(dynamics.timestep, "timestep");
    if (dynamics.steps < 0 || dynamics.steps > max_steps)
        throw InputError(fmt::format("a run has from 0 to {} steps, not {}", max_steps, dynamics.steps));
    validate(dynamics.softening, names.softening);
    require(dynamics.theta >= 0 && dynamics.theta <= 1, "theta", "from 0 to 1");
}

void validate(const Observation& observation) {
    require(observation.calibration_runs >= 0, "calibrationRuns", "0 or more");
    require(observation.clipping_passes >= 0, "IterMax", "0 or more");
    // Otherwise every star would be clipped, or every dispersion be 0 or NaN.
    const auto require_clipping = [](bool used, Clipping clipping, const std::string& prefix) {
        require(!used || clipping.sigma > 0, prefix + "Sigma", "above 0");
        require(!used || clipping.correction > 0, prefix + "Correct", "above 0");
    };
    require_clipping(observation.use_beta_dispersion || observation.use_beta_mean, observation.beta_clipping,
                     "Beta");
    require_clipping(observation.use_velocity_dispersion || observation.use_velocity_mean,
                     observation.velocity_clipping, "Vel");
    require_clipping(observation.use_distance, observation.distance_clipping, "Dist");
    require_clipping(observation.use_proper_motion, observation.proper_motion_clipping, "PM");
    require_clipping(observation.use_momentum, observation.momentum_clipping, "Momentum");
}

void validate(const OutputSettings& output) {
    require(output.output_frequency >= 0, "OutputFreq", "0 or more");
}

std::optional<std::string> fault_of(const Body& body, const Softening& softening) {
    if (!is_finite(body.position) || !is_finite(body.velocity))
        return "has a position or velocity that is not finite";
    if (!(body.mass >= 0) || std::isinf(body.mass)) return "has a mass that is negative or not finite";
    if (body.type == 0) return "has the type 0";
    if (!softening.covers(body.type))
        return fmt::format("has the type {}, which 'eps2_index' lacks", body.type);
    return std::nullopt;
}

void validate(const Model& model) {
    validate(model.dynamics);
    validate(model.observation);
    validate(model.output);
    validate(model.field);
    const double present_time = first_present_time(model.dynamics, model.observation);
    check_reaches(model.field.paths, -present_time);
    check_reaches(model.field.paths,
                  static_cast<double>(model.dynamics.steps) * model.dynamics.timestep - present_time);
    if (model.bodies.empty() || model.bodies.size() > max_bodies)
        throw InputError(
            fmt::format("a model has from 1 to {} bodies, not {}", max_bodies, model.bodies.size()));
    for (std::size_t i = 0; i < model.bodies.size(); ++i) {
        if (const auto fault = fault_of(model.bodies[i], model.dynamics.softening))
            throw InputError(fmt::format("body {} {}", i + 1, *fault));
    }
    if (model.data && !model.grid) throw HistogramError("a score needs the histogram's grid");
    try {
        if (model.grid) static_cast<void>(empty_histogram(model.observation, *model.grid));
    } catch (const InputError& error) {
        throw HistogramError(error.what());
    }
}

}  // namespace starstream::nbody
