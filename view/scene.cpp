#include "view/scene.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "nbody/potentials/schedule.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/sky.hpp"
#include "view/json.hpp"

namespace starstream::view {
namespace {

constexpr std::int64_t path_intervals = 512;

/// A moving part is labelled as the LMC if it ends within so many kpc of where that is today.
constexpr Vec3 lmc_today = {-0.5, -41, -27};
constexpr double lmc_tolerance = 15;

std::vector<double> star_masses(std::span<const nbody::Body> bodies) {
    std::vector<double> masses;
    for (const nbody::Body& body : bodies) {
        if (!body.dark()) masses.push_back(body.mass);
    }
    return masses;
}

/// Each moving part's positions at evenly spaced steps.
Json perturbers(const nbody::ExternalField& field, const nbody::Dynamics& dynamics, double present_time) {
    std::vector<std::vector<Vec3>> paths(field.lmc ? 1 : field.paths.size());
    const std::int64_t stride = dynamics.steps / path_intervals + 1;
    try {
        const nbody::FieldSchedule schedule(field, dynamics.timestep, present_time);
        for (std::int64_t step = 0; !paths.empty() && step < dynamics.steps + stride; step += stride) {
            const std::vector<Vec3> places = schedule.carriers(std::min(step, dynamics.steps));
            for (std::size_t i = 0; i < paths.size(); ++i) paths[i].push_back(places[i]);
        }
    } catch (const InputError&) {
        // The run will end where the path does.
    }
    std::vector<Json> described;
    for (const std::vector<Vec3>& path : paths) {
        if (path.empty()) continue;
        const bool is_lmc = field.lmc || length(path.back() - lmc_today) < lmc_tolerance;
        described.push_back(Json::object({{"isLmc", is_lmc}, {"stride", stride}, {"path", path}}));
    }
    return described;
}

Json bar(const nbody::ExternalField& field) {
    for (const nbody::Part& part : field.parts) {
        if (part.spin)
            return Json::object({{"angle", part.spin->angle}, {"patternSpeed", part.spin->pattern_speed}});
    }
    return {};
}

/// The rows of the rotation from the bodies' axes to those in which latitude rises with z.
Json sky_axes(const nbody::Observation& observation, const std::optional<nbody::HistogramSettings>& grid) {
    const nbody::Rotation frame = grid ? stream_frame(observation, *grid) : sun_of(observation).to_galactic;
    return std::vector{frame.x, frame.y, grid ? -frame.z : frame.z};
}

/// An axis of no width holds every value.
Json limits(double start, double end, double reach) {
    return start == end ? std::vector{-reach, reach} : std::vector{start, end};
}

Json describe_grid(const nbody::HistogramSettings& grid) {
    return Json::object({{"lambda", limits(grid.lambda_start, grid.lambda_end, 180)},
                         {"beta", limits(grid.beta_start, grid.beta_end, 90)},
                         {"bins", grid.lambda_bins}});
}

/// The data along lambda, summed over beta.
Json describe_data(const nbody::Histogram& data) {
    const auto rows = static_cast<std::size_t>(data.beta_bins);
    std::vector<Json> columns;
    for (std::size_t first = 0; first < data.bins.size(); first += rows) {
        double count = 0;
        double variance = 0;
        bool used = false;
        for (std::size_t k = first; k < first + rows; ++k) {
            const double error = std::max(data.count_error(k), 0.0);
            count += data.objects(k);
            variance += error * error;
            used |= data.bins[k].used;
        }
        columns.push_back(Json::object({{"count", count}, {"error", std::sqrt(variance)}, {"used", used}}));
    }
    return Json::object({{"starMass", data.particle_mass}, {"bins", columns}});
}

}  // namespace

Scene::Scene(const nbody::Simulation& simulation, std::span<const SsPhase> bodies, Caption caption,
             const FilmLimits& limits)
    : caption_(std::move(caption)),
      count_(bodies.size()),
      star_masses_(star_masses(simulation.model().bodies)),
      packer_(bodies, star_masses_.size(), limits.bodies),
      capacity_(std::min(limits.frames, limits.bytes / packer_.frame_bytes())),
      dynamics_(simulation.model().dynamics),
      present_time_(simulation.state().present_time),
      field_(simulation.model().field),
      has_galaxy_(field_.function || !field_.parts.empty()),
      observation_(simulation.model().observation),
      grid_(simulation.model().grid),
      scorer_(simulation.scorer()) {
    field_.function = nullptr;
}

const std::string& Scene::json() const {
    std::call_once(described_, [this] { json_ = describe(); });
    return json_;
}

std::string Scene::describe() const {
    return text_of({{"title", caption_.title},
                    {"detail", caption_.detail},
                    {"steps", dynamics_.steps},
                    {"timestep", dynamics_.timestep},
                    {"presentTime", present_time_},
                    {"bodies", count_},
                    {"stars", star_masses_.size()},
                    {"drawnBodies", packer_.drawn()},
                    {"drawnStars", packer_.drawn_stars()},
                    {"stellarMass", std::accumulate(star_masses_.begin(), star_masses_.end(), 0.0)},
                    {"radius", packer_.core().radius()},
                    {"hasGalaxy", has_galaxy_},
                    {"bar", bar(field_)},
                    {"perturbers", perturbers(field_, dynamics_, present_time_)},
                    {"sun", sun_of(observation_).position},
                    {"skyAxes", sky_axes(observation_, grid_)},
                    {"grid", grid_ ? describe_grid(*grid_) : Json()},
                    {"data", scorer_ ? describe_data(scorer_->data()) : Json()}});
}

std::optional<double> Scene::score(std::span<const SsPhase> bodies) const {
    if (!scorer_ || !grid_) return std::nullopt;
    std::vector<nbody::Body> stars(star_masses_.size());
    for (std::size_t i = 0; i < stars.size(); ++i) {
        const auto& [position, velocity] = bodies[i];
        if (!is_finite(position) || !is_finite(velocity)) return std::nullopt;
        stars[i] = {position, velocity, star_masses_[i]};
    }
    ThreadPool alone(1);
    const nbody::Histogram histogram =
        make_histogram(stars, observation_, *grid_, alone, best_simd(), scorer_->data().ranges);
    return scorer_->score_simulation(histogram, count_).total;
}

}  // namespace starstream::view
