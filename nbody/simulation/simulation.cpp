#include "nbody/simulation/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "common/atomic_file.hpp"
#include "nbody/output/description.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/simulation/course.hpp"
#include "nbody/simulation/evolution.hpp"

namespace starstream::nbody {

Simulation::Simulation(SimulationInputs inputs, cl_util::Engine engine)
    : inputs_(std::move(inputs)), script_inputs_(inputs_.script), engine_(std::move(engine)) {}

Simulation::~Simulation() = default;

void Simulation::set_up() const {
    if (!evolution_)
        evolution_ =
            std::make_unique<Evolution>(inputs_, engine_, starting_state(inputs_.script, *engine_.threads));
}

Evolution& Simulation::evolution() const {
    set_up();
    return *evolution_;
}

const Context& Simulation::context() const { return evolution().state().workunit.context; }
const WorkunitField& Simulation::field() const { return evolution().state().workunit.field; }

const std::optional<HistogramSettings>& Simulation::histogram_settings() const {
    return evolution().observatory().settings();
}

std::int64_t Simulation::step() const { return evolution().step(); }
std::int64_t Simulation::pass() const { return evolution().state().pass; }
bool Simulation::finished() const { return evolution().state().finished; }
void Simulation::wait() { evolution().wait(); }
std::vector<cl_util::KernelTime> Simulation::take_profile() { return evolution().take_profile(); }

double Simulation::progress() const {
    const double done = evolution().steps_done();
    return finished() ? 1 : done / std::max(done + evolution().steps_left(), 1.0);
}

void Simulation::advance_steps(std::int64_t steps) {
    while (steps > 0 && !finished()) steps -= evolution().advance(steps);
}

void Simulation::advance(double seconds) {
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [start] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    // The first step tells the pace, and the stride then at most doubles.
    double stride = 1;
    for (double before = 0; !finished();) {
        const auto taken = static_cast<double>(evolution().advance(static_cast<std::int64_t>(stride)));
        const double now = elapsed();
        if (now >= seconds) break;
        stride = std::max(1.0, taken * std::min(2.0, (seconds - now) / (now - before)));
        before = now;
    }
}

std::span<const Body> Simulation::bodies() { return evolution().synchronise().workunit.bodies; }
Histogram Simulation::histogram() { return evolution().observatory().histogram(bodies(), engine_); }
Score Simulation::score() { return evolution().observatory().score(histogram()); }

Outcome Simulation::outcome() {
    const RunState& state = evolution().synchronise();
    const Observatory& observatory = evolution().observatory();
    Outcome outcome;
    outcome.tracked = state.best_step > 0;
    outcome.step = outcome.tracked ? state.best_step : state.step;
    outcome.time = outcome.step == context().steps
                       ? context().time_evolve
                       : static_cast<double>(outcome.step) / static_cast<double>(context().steps) *
                             context().time_evolve;
    outcome.bodies = evolution().reported_bodies();
    if (observatory.settings()) {
        outcome.histogram = observatory.histogram(outcome.bodies, engine_);
        if (observatory.has_data()) outcome.score = observatory.score(*outcome.histogram);
    }
    return outcome;
}

void Simulation::write_bodies(const std::string& path, std::span<const Body> bodies) const {
    write_body_file(path, bodies, evolution().observatory().body_format(), *engine_.threads);
}

void Simulation::write_histogram(const std::string& path, const Outcome& outcome) const {
    const std::optional<HistogramSettings>& settings = histogram_settings();
    if (!settings || !outcome.histogram)
        throw HistogramError(fmt::format("{} needs a workunit with a working makeHistogram", path));
    const HistogramOrigin origin = {outcome.bodies.size(), outcome.time,
                                    outcome.tracked && outcome.score ? outcome.score->total : worst_score,
                                    evolution().state().present_time};
    write_file_atomically(path, histogram_comments(context(), field(), *settings, origin) +
                                    histogram_column_comment(*outcome.histogram) + '\n' +
                                    format_histogram(*outcome.histogram, inputs_.script.under_boinc));
}

std::uint64_t Simulation::identity() const {
    const std::uint64_t plain = run_identity(inputs_.script, inputs_.data ? &*inputs_.data : nullptr);
    if (inputs_.script.draw == 0) return plain;
    checkpoint::Writer writer;
    writer.u64(plain);
    writer.u32(inputs_.script.draw);
    return checkpoint::hash(writer.bytes());
}

checkpoint::Workload Simulation::workload() const {
    const std::size_t bodies = evolution().state().workunit.bodies.size();
    return {evolution().steps_left() * step_seconds(context(), bodies), static_cast<bool>(field().function)};
}

void Simulation::check_device(const cl_util::Engine& engine) const {
    if (!field().function) nbody::check_device(engine, context(), external_field(field(), context()));
}

void Simulation::use_engine(const cl_util::Engine& engine) {
    evolution().drop_stepper();
    engine_ = engine;
    evolution().start_stepper();
}

void Simulation::save(checkpoint::Writer& writer) {
    evolution().set_script_inputs(script_inputs_.list());  // a Lua potential may read at any step
    write_state(writer, evolution().synchronise());
}

RunState Simulation::checked_state(checkpoint::Reader& reader) const {
    RunState state = read_state(reader, inputs_.script);
    if (state.best_step > 0 && !inputs_.data) throw checkpoint::CheckpointError("it was made with data");
    script_inputs_.check(state.script_inputs);
    return state;
}

void Simulation::check_state(checkpoint::Reader& reader) const { static_cast<void>(checked_state(reader)); }

void Simulation::restore(checkpoint::Reader& reader) {
    evolution_ = std::make_unique<Evolution>(inputs_, engine_, checked_state(reader));
}

}  // namespace starstream::nbody
