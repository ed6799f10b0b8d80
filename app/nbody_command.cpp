// The N-body program's three modes: verify a workunit, match two histograms, simulate.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <limits>
#include <memory>
#include <utility>

#include "app/commands.hpp"
#include "app/nbody_inputs.hpp"
#include "app/nbody_options.hpp"
#include "app/run.hpp"
#include "app/status.hpp"
#include "common/atomic_file.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"
#include "nbody/output/description.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/output/score_report.hpp"
#include "nbody/scoring/scorer.hpp"
#include "nbody/simulation/simulation.hpp"

namespace starstream::app {
namespace {

using nbody::Simulation;

void print(std::FILE* stream, const std::string& text) { std::fputs(text.c_str(), stream); }

/// Refuses an output that cannot be written, or that would replace an input or another output.
void check_outputs(const Session& session, const NbodyOptions& options) {
    std::vector<std::pair<std::filesystem::path, const char*>> files;
    const auto add = [&](const std::optional<std::string>& name, const char* flag, bool output) {
        if (!name) return;
        const std::string path = session.resolve(*name);
        if (output) check_writable(path);
        std::error_code ignored;
        if (std::filesystem::is_other(path, ignored)) return;  // a pipe or device can take several
        const auto place =
            std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
        for (const auto& [other, other_flag] : files) {
            if (output && other == place)
                throw InputError(fmt::format("{} and {} both name {}", other_flag, flag, *name));
        }
        files.emplace_back(place, flag);
    };
    add(options.script_file, "-f", false);
    add(options.data_file, "-h", false);
    if (options.match) add(options.match->model_file, "the model", false);
    add(options.run.checkpoint_file, "the checkpoint", false);
    add(options.histogram_output, "-z", true);
    add(options.body_output, "-o", true);
    if (!options.run.result_file.empty()) add(options.run.result_file, "--result", true);
}

void verify(Session& session, const NbodyOptions& options) {
    if (!options.script_file) throw Failure(Status::nothing_to_do, "--verify-file needs --input-file (-f)");
    const Run run(session, options.run);
    try {
        nbody::SimulationInputs inputs =
            simulation_inputs(session, options, gather_recipe(session, options, {}));
        inputs.needs_histogram = true;
        inputs.snapshot_path = nullptr;
        Simulation simulation(std::move(inputs), run.cpu());
        if (simulation.field().function) simulation.field().function({1, 1, 0});
        const std::span<const nbody::Body> bodies = simulation.bodies();
        print(stdout,
              fmt::format("{}\n{}\n{}\nbodies = {}\ndark bodies = {}\n", describe(simulation.context()),
                          describe(simulation.field()), describe(simulation.histogram_settings().value()),
                          bodies.size(), std::ranges::count_if(bodies, &nbody::Body::dark)));
    } catch (const Error& error) {
        log::note("File failed");
        throw Failure(Status::script, error.what());
    }
    log::note("File is OK");
}

void match(const Session& session, const NbodyOptions& options, const MatchRequest& request) {
    if (!options.data_file) throw InputError("a match needs the data: give --histogram-file (-h)");
    if (!options.arguments.empty())
        log::warning(
            fmt::format("a match takes no arguments; ignoring {}", quote(options.arguments.front())));
    check_outputs(session, options);
    const auto read = [&](const std::string& name, nbody::HistogramRole role) {
        return read_histogram(session.resolve(name), role);
    };
    const nbody::Scorer scorer(read(*options.data_file, nbody::HistogramRole::data), request.terms);
    const nbody::Histogram model = read(request.model_file, nbody::HistogramRole::model);
    const nbody::Score score = scorer.match(model);
    if (options.run.verbose) print(stdout, explain_match(scorer.data(), model, score));

    for (const auto& [term, value] : score.terms) {
        if (!std::isnan(value)) continue;
        throw InputError(fmt::format(
            "{} cannot be scored against {}: the {} term is undefined{}", request.model_file,
            *options.data_file, info(term).description,
            term == nbody::Term::shape
                ? ", since the model has no object in some range or lies over 50 degrees from the data"
                : ""));
    }
    publish_tags(session, options.run, total_tag(score));
}

/// A file that cannot be written does not cost the other.
void write_outputs(const Session& session, const NbodyOptions& options, const Simulation& simulation,
                   const nbody::Outcome& outcome) {
    std::exception_ptr failure;
    try {
        if (options.histogram_output)
            simulation.write_histogram(session.resolve(*options.histogram_output), outcome);
    } catch (const OutputError&) {
        failure = std::current_exception();
    }
    try {
        if (options.body_output)
            simulation.write_bodies(session.resolve(*options.body_output), outcome.bodies);
    } catch (const OutputError& error) {
        if (!failure) throw;
        log::warning(error.what());
    }
    if (failure) std::rethrow_exception(failure);
}

/// Hides a driver's start-up behind the making of the bodies. Their number is not yet known, so
/// under `auto` that waits for the signs of a long job: many steps, and a set-up that takes a while.
void open_device_during_set_up(Run& run, const RunOptions& options, nbody::Script& script) {
    using Clock = std::chrono::steady_clock;
    constexpr std::int64_t many_steps = 1000;
    constexpr auto a_while = std::chrono::milliseconds(30);
    const auto open = [&run] { run.open_device_early({.core_seconds = std::numeric_limits<double>::max()}); };
    const auto due = std::make_shared<Clock::time_point>(Clock::time_point::max());
    script.preview = [=, backend = options.engine.backend](const nbody::Context& context, bool cpu_only) {
        if (cpu_only) return;
        if (backend != cl_util::Backend::automatic) {
            open();
        } else if (context.steps >= many_steps) {
            *due = Clock::now() + a_while;
        }
    };
    script.poll = [=, &run] {
        run.obey_during_set_up();
        if (Clock::now() >= *due) open();
    };
}

void simulate(Session& session, const NbodyOptions& options) {
    Run run(session, options.run);
    const std::optional<NbodyRecipe> stored = decode_recipe(run.stored_recipe().value_or(""));
    const NbodyRecipe recipe = gather_recipe(session, options, stored);
    if (!recipe.data && !options.histogram_output && !options.body_output && !options.print_histogram &&
        !options.timing)
        throw Failure(Status::nothing_to_do,
                      "no result is asked for: give at least one of -h, -z, -o, -m and -t");
    check_outputs(session, options);

    nbody::SimulationInputs inputs = simulation_inputs(session, options, recipe);
    open_device_during_set_up(run, options.run, inputs.script);
    Simulation simulation(std::move(inputs), run.cpu());
    run.execute(simulation, encode(recipe));

    const nbody::Outcome outcome = simulation.outcome();
    if (options.timing) print(stdout, fmt::format("<run_time> {:f} </run_time>\n", run.seconds()));
    if (options.print_histogram)
        print(stderr, format_histogram(simulation.histogram(), session.under_boinc()));
    run.finish(outcome.score ? result_tags(*outcome.score) : "",
               [&] { write_outputs(session, options, simulation, outcome); });
}

}  // namespace

void run_nbody_command(Session& session, const std::vector<std::string>& words) {
    const NbodyOptions options = parse_nbody_options(session, words);
    try {
        if (options.verify) {
            verify(session, options);
        } else if (options.match) {
            match(session, options, *options.match);
        } else {
            simulate(session, options);
        }
    } catch (const nbody::HistogramError& error) {
        throw Failure(Status::histogram, error.what());
    } catch (const nbody::FieldFunctionError& error) {
        throw Failure(Status::lua_potential, error.what());
    }
}

}  // namespace starstream::app
