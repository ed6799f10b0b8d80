#include "nbody/workunit/stored_run.hpp"

#include <utility>

#include "checkpoint/archive.hpp"
#include "nbody/names.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/potentials/stored_members.hpp"

namespace starstream::nbody {

void members(auto& io, Is<ScriptInput> auto& input) { io(input.name, input.hash); }
void members(auto& io, Is<Body> auto& b) { io(b.position, b.velocity, b.mass, b.id, b.type); }
void members(auto& io, Is<Clipping> auto& c) { io(c.sigma, c.correction); }

void members(auto& io, Is<Dynamics> auto& d) {
    io(d.time_evolve, d.timestep, d.steps, d.softening.eps2, d.softening.types, d.criterion, d.theta);
}

/// The part of an Observation that every layout stores in this order.
void terms(auto& io, auto& o) {
    io(o.calibration_runs, o.use_best_likelihood, o.best_likelihood_start);
    io(o.use_beta_dispersion, o.use_velocity_dispersion, o.use_beta_mean, o.use_velocity_mean, o.use_distance,
       o.use_proper_motion, o.use_momentum);
    io(o.beta_clipping, o.velocity_clipping, o.distance_clipping, o.proper_motion_clipping,
       o.momentum_clipping, o.clipping_passes);
}

void members(auto& io, Is<Observation> auto& o) {
    io(o.level, o.sun_distance, o.sun_height, o.galactic_centre, o.sun_velocity, o.left_handed);
    terms(io, o);
}

void members(auto& io, Is<OutputSettings> auto& o) {
    io(o.simple_output, o.stream_coordinate_output, o.initial_output, o.multi_output, o.output_frequency);
}

void members(auto& io, Is<Model> auto& m) {
    io(m.dynamics, m.field, m.observation, m.output);
    io(m.provenance.time_back, m.provenance.field, m.bodies);
}

void members(auto& io, Is<RunState> auto& s) {
    io(s.pass, s.step, s.present_time, s.finished, s.best_step, s.initial, s.best);
    io(s.window.first_step, s.window.rule.steps, s.window.rule.travel, s.window.left, s.window.start);
}

// The data are only written, for the identity.
void members(auto& io, const Measurement& m) { io(m.value, m.error); }
void members(auto& io, const LambdaRange& range) { io(range.low, range.high); }

void members(auto& io, const Bin& bin) {
    io(bin.used, bin.lambda, bin.beta, bin.fraction);
    for (const Measurement& statistic : bin.statistics) io(statistic);
}

void members(auto& io, const Histogram& h) {
    io(h.count, h.particle_mass, h.lambda_bins, h.beta_bins, h.ranges, h.smoothing_window, h.momentum,
       h.momentum_error, h.bins);
}

namespace {

using checkpoint::InputArchive;

constexpr std::uint32_t layout_version = 2;

/// Layout 1 holds the workunit as its script gave it, with one softening and no types.
void read_first_layout(checkpoint::Reader& reader, StoredRun& run) {
    InputArchive in(reader);
    Workunit workunit;
    Context& c = workunit.context;
    in(c.time_evolve, c.time_back, c.timestep, c.steps, c.step_control, c.controlled_steps);
    in(c.softening.eps2.front(), c.criterion, c.theta, c.use_quadrupole);
    in(c.tree_root_size, c.allow_incest, c.quiet_errors, c.orbit_b, c.orbit_r, c.orbit_velocity);
    in(c.sun_distance, c.sun_velocity);
    in(c.lmc, c.lmc_mass, c.lmc_scale, c.lmc_friction, c.coulomb_log);
    terms(in, c);
    in(c.simple_output, c.multi_output, c.output_frequency, c.initial_output, workunit.field);

    RunState& s = run.state;
    in(s.pass, s.step, s.present_time, s.finished, s.best_step);
    workunit.bodies.resize(reader.count(sizeof(PhasePoint)));
    for (Body& body : workunit.bodies) {
        in(body.position, body.velocity, body.mass, body.id);
        body.type = plain_type(reader.boolean());
    }
    in(s.initial, s.best);
    s.window.first_step = s.step;

    // This stands in for the script's function, which the model's description names.
    if (run.has_field_function) workunit.field.function = [](Vec3) { return Vec3{}; };
    run.model = to_model(std::move(workunit));
    run.model.field.function = nullptr;
}

bool is_consistent(const Window& window, std::int64_t step, std::size_t bodies) {
    const WindowRule& rule = window.rule;
    return rule.steps >= 1 && rule.steps <= longest_window && rule.travel >= 0 && window.left >= 0 &&
           window.first_step >= 0 && window.first_step <= step && step - window.first_step < rule.steps &&
           window.start.size() == (window.first_step < step ? bodies : 0);
}

bool is_consistent(const StoredRun& run) {
    const std::size_t bodies = run.model.bodies.size();
    const RunState& state = run.state;
    return bodies > 0 && bodies <= max_bodies && state.pass >= 0 && state.best_step >= 0 &&
           is_consistent(state.window, state.step, bodies) && state.best_step <= run.model.dynamics.steps &&
           state.step <= run.model.dynamics.steps &&
           (state.initial.empty() || state.initial.size() == bodies) &&
           state.best.size() == (state.best_step > 0 ? bodies : 0);
}

}  // namespace

void write_run(checkpoint::Writer& writer, const std::vector<ScriptInput>& script_inputs,
               const Simulation& simulation) {
    const Model& model = simulation.model();
    const RunState& state = simulation.state();
    // Room for all but a very long LMC path, so that the bodies are not copied as the bytes grow.
    constexpr std::size_t room_for_settings = std::size_t{1} << 22;
    writer.reserve(room_for_settings + model.bodies.size() * sizeof(Body) +
                   (state.initial.size() + state.best.size() + state.window.start.size()) *
                       sizeof(PhasePoint));
    writer.u32(layout_version);
    checkpoint::OutputArchive{writer}(static_cast<bool>(model.field.function), script_inputs, model, state);
}

StoredRun read_run(checkpoint::Reader& reader) {
    const std::uint32_t layout = reader.version(layout_version);
    InputArchive in(reader);
    StoredRun run;
    in(run.has_field_function, run.script_inputs);
    if (layout == 1) {
        read_first_layout(reader, run);
    } else {
        in(run.model, run.state);
    }
    if (!is_consistent(run)) throw checkpoint::CheckpointError("its parts do not fit together");
    return run;
}

std::uint64_t identity_of(const WorkunitInputs& inputs) {
    const Script& script = inputs.script;
    checkpoint::Writer writer;
    checkpoint::OutputArchive out(writer);
    out(script.text, script.arguments, std::uint64_t{script.seed});
    if (inputs.data) out(*inputs.data);
    // What earlier releases lacked is added only where it is used, so that their identities stand.
    if (script.draw != 0) out(std::uint64_t{script.draw});
    if (inputs.data && inputs.data->survey) out(format_survey(*inputs.data->survey));
    return checkpoint::hash(writer.bytes());
}

}  // namespace starstream::nbody
