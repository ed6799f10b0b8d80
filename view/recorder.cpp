#include "view/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "common/log.hpp"

namespace starstream::view {
namespace {

/// A longer or larger run is not worth taking twice, and a film of more frames is smooth enough.
constexpr double longest_retake_seconds = 20;
constexpr std::size_t most_retaken_bodies = 2'000'000;
constexpr std::size_t ample_frames = 60;

Film::Frame frame_of(const Scene& scene, std::span<const SsPhase> bodies) {
    return std::make_shared<const std::string>(scene.packer().pack(bodies));
}

}  // namespace

Recorder::Recorder(std::shared_ptr<Stage> stage, Caption caption, RecorderOptions options)
    : stage_(std::move(stage)), caption_(std::move(caption)), options_(options) {}

std::int64_t Recorder::next_look(std::int64_t step) const {
    if (!pass_) return std::numeric_limits<std::int64_t>::max();
    const Pace& pace = pass_->pace;
    const std::int64_t spacing = options_.thorough ? pace.even_spacing() : pace.spacing(stage_->watched());
    return asked_for_ = std::max(pass_->looked_at + spacing, step + 1);
}

void Recorder::see(const nbody::Sight& sight) {
    if (failed_) return;
    try {
        if (pass_ && pass_->number == sight.simulation.state().pass) {
            follow(sight, *pass_);
        } else if (sight.read) {
            begin(sight);
        }
        if (pass_) report(sight, *pass_);
    } catch (const DeviceError&) {
        throw;
    } catch (const std::exception& error) {
        if (options_.thorough) throw;
        failed_ = true;
        pass_.reset();
        log::warning(fmt::format("the view stops here, and the run goes on: {}", error.what()));
    }
}

void Recorder::begin(const nbody::Sight& sight) {
    const nbody::Model& model = sight.simulation.model();
    std::vector<SsPhase> bodies = read(sight);
    const auto scene = std::make_shared<const Scene>(sight.simulation, bodies, caption_, options_.limits);
    Pass& pass = pass_.emplace(Pass{sight.simulation.state().pass, scene,
                                    Pace(model.dynamics.steps, scene->capacity()), sight.step, sight.step});
    // A Lua potential is the script's code, which must not see a second run.
    if (options_.may_retake && !model.field.needs_cpu() && bodies.size() <= most_retaken_bodies)
        pass.opening.emplace(sight.simulation);

    since_look_ = {};
    stage_->begin(scene, sight.step, frame_of(*scene, bodies));
    stage_->leave_bodies(std::move(bodies));
    pass.pace.looked(since_look_.seconds());
    pass.finished = sight.simulation.state().finished;
}

void Recorder::follow(const nbody::Sight& sight, Pass& pass) {
    if (sight.step > pass.step)
        pass.pace.stepped(sight.step - pass.step, sight.seconds, sight.engine.gpu != nullptr);
    pass.step = sight.step;
    pass.seconds += sight.seconds;
    pass.finished = sight.simulation.state().finished;
    if (pass.seconds > longest_retake_seconds) pass.opening.reset();
    if (!wants(sight, pass)) return;

    since_look_ = {};
    std::vector<SsPhase> bodies = read(sight);
    stage_->add(sight.step, frame_of(*pass.scene, bodies));
    stage_->leave_bodies(std::move(bodies));
    pass.looked_at = sight.step;
    pass.pace.looked(since_look_.seconds());
}

bool Recorder::wants(const nbody::Sight& sight, const Pass& pass) const {
    if (!sight.read || sight.step <= pass.looked_at) return false;
    if (sight.resting) return pass.pace.affords_look_after(since_look_.seconds(), stage_->watched());
    return sight.step >= asked_for_ || pass.finished;
}

std::vector<SsPhase> Recorder::read(const nbody::Sight& sight) {
    std::vector<SsPhase> bodies = stage_->take_bodies();
    bodies.resize(sight.simulation.model().bodies.size());
    sight.read(bodies);
    return bodies;
}

void Recorder::report(const nbody::Sight& sight, const Pass& pass) {
    const nbody::Simulation& simulation = sight.simulation;
    const auto done = static_cast<double>(pass.number * simulation.model().dynamics.steps + sight.step);
    stage_->report({.device = sight.engine.description,
                    .step = sight.step,
                    .pass = pass.number,
                    .progress = pass.finished ? 1 : done / std::max(simulation.total_steps(), 1.0),
                    .steps_per_second = pass.pace.steps_per_second(),
                    .finished = pass.finished,
                    .best_step = simulation.state().best_step,
                    .best_score = simulation.tracked_score()});
}

std::unique_ptr<Retake> Recorder::retake(const cl_util::Engine& engine) {
    if (!pass_ || !pass_->finished || !pass_->opening) return nullptr;
    Opening opening = *std::exchange(pass_->opening, std::nullopt);
    const std::int64_t spacing = pass_->pace.even_spacing();
    const auto possible = static_cast<std::size_t>((pass_->step - opening.state.step) / spacing);
    if (stage_->frames() >= std::min(2 * possible / 3, ample_frames)) return nullptr;
    return std::make_unique<Retake>(std::move(opening), engine, spacing,
                                    [stage = stage_, scene = pass_->scene](auto step, auto bodies) {
                                        stage->add(step, frame_of(*scene, bodies));
                                    });
}

}  // namespace starstream::view
