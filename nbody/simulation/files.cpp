#include "nbody/simulation/files.hpp"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "common/atomic_file.hpp"
#include "common/path.hpp"
#include "nbody/output/description.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/simulation/simulation.hpp"
#include "nbody/simulation/stops.hpp"

namespace starstream::nbody {
namespace {

/// Declares a file to the guard, and returns its path.
std::string claim(const Snapshots& snapshots, const std::string& name, const char* key) {
    std::string path = snapshots.path(name);
    snapshots.guard->reserve(path, key);
    return path;
}

std::string claim_initial(const Snapshots& snapshots) {
    return claim(snapshots, "initial.out", "InitialOutput");
}

std::string claim_step(const Snapshots& snapshots, std::int64_t step) {
    return claim(snapshots, std::to_string(step), "MultiOutput");
}

bool writes_initial(const Simulation& simulation, std::int64_t step) {
    return simulation.model().output.initial_output && simulation.state().pass == 0 && step == 0;
}

}  // namespace

void write_bodies(const std::string& path, const Simulation& simulation, std::span<const Body> bodies,
                  FileStyle style) {
    const Model& model = simulation.model();
    const BodyFileFormat format = {model.observation,        model.output,   model.grid,
                                   model.field.has_galaxy(), style.enclosed, style.columns};
    write_body_file(path, bodies, format, simulation.threads());
}

void write_histogram(const std::string& path, const Simulation& simulation, const Outcome& outcome,
                     FileStyle style) {
    const Model& model = simulation.model();
    if (!model.grid || !outcome.histogram)
        throw HistogramError(
            fmt::format("{} needs a histogram's grid, such as a working makeHistogram gives", path));
    const std::optional<double> bar_speed = bar_pattern_speed(model.field);
    const double today =
        model.observation.calibration_runs > 0 ? simulation.state().present_time : model.dynamics.time_evolve;
    const double bar_lag = bar_speed ? outcome.time - today : 0;
    const HistogramOrigin origin = {
        .bodies = outcome.bodies.size(),
        .time = outcome.time,
        .tracked_score = outcome.tracked && outcome.score ? outcome.score->total : worst_score,
        .bar_time_error = bar_lag,
        .bar_angle_error = bar_lag * bar_speed.value_or(0)};
    write_file_atomically(
        path, histogram_comments(model.dynamics, model.observation, *model.grid, model.provenance, origin) +
                  histogram_column_comment(*outcome.histogram) + '\n' +
                  format_histogram(*outcome.histogram, style.enclosed));
}

void Snapshots::check(const Simulation& simulation) const {
    if (!path) return;
    const Model& model = simulation.model();
    const std::int64_t step = simulation.state().step;
    if (model.output.initial_output) {
        const std::string initial = claim_initial(*this);
        if (step == 0) check_writable(initial);
    }
    if (!model.output.multi_output) return;

    for (const std::string& name : guard->names_in_use(as_path(path("")).parent_path().string())) {
        std::int64_t number = -1;
        std::from_chars(name.data(), name.data() + name.size(), number);
        if (number >= 0 && std::to_string(number) == name && is_snapshot_step(model, number))
            check_writable(claim_step(*this, number));
    }
    const std::int64_t next = next_snapshot_or_end(model, step - 1);
    if (is_snapshot_step(model, next)) check_writable(claim_step(*this, next));
}

bool Snapshots::due(const Simulation& simulation, std::int64_t step) const {
    return path && (writes_initial(simulation, step) || is_snapshot_step(simulation.model(), step));
}

void Snapshots::write(const Simulation& simulation) const {
    const Model& model = simulation.model();
    const std::int64_t step = simulation.state().step;
    if (writes_initial(simulation, step)) write_bodies(claim_initial(*this), simulation, model.bodies, style);
    if (is_snapshot_step(model, step)) write_bodies(claim_step(*this, step), simulation, model.bodies, style);
}

}  // namespace starstream::nbody
