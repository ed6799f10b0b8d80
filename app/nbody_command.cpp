// The N-body program's modes: verify a workunit, match two histograms, simulate one run or a bundle.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <utility>

#include "app/commands.hpp"
#include "app/nbody_bundle.hpp"
#include "app/nbody_inputs.hpp"
#include "app/nbody_options.hpp"
#include "app/nbody_view.hpp"
#include "app/run_loop.hpp"
#include "app/status.hpp"
#include "common/log.hpp"
#include "nbody/output/description.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/output/score_report.hpp"
#include "nbody/scoring/scorer.hpp"
#include "nbody/workunit/workunit_run.hpp"

namespace starstream::app {
namespace {

using nbody::Simulation;

void declare_outputs(const CommandFiles& files, const NbodyOptions& options) {
    if (options.histogram_output) files.add_output(*options.histogram_output, "-z");
    if (options.body_output) files.add_output(*options.body_output, "-o");
}

void verify(Session& session, const NbodyOptions& options) {
    if (!options.script_file) throw Failure(Status::nothing_to_do, "--verify-file needs --input-file (-f)");
    const CommandFiles files(session);
    const RunLoop run(session, options.run, files);
    declare_outputs(files, options);
    std::string listing;
    try {
        nbody::WorkunitInputs inputs =
            workunit_inputs(session, files, options, gather_invocation(files, options, {}));
        inputs.needs_histogram = true;
        inputs.script.threads = run.cpu().threads.get();
        nbody::Workunit workunit = load_workunit(inputs.script);
        listing = fmt::format("{}\n{}\n", describe(workunit.context), describe(workunit.field));
        const Simulation simulation(load_model(std::move(workunit), inputs), run.cpu());
        const nbody::Model& model = simulation.model();
        if (model.field.function) model.field.function({1, 1, 0});
        listing += fmt::format("{}\nbodies = {}\ndark bodies = {}\n", describe(model.grid.value()),
                               model.bodies.size(), std::ranges::count_if(model.bodies, &nbody::Body::dark));
    } catch (const Error& error) {
        log::note("File failed");
        throw Failure(Status::script, error.what());
    }
    print(stdout, listing);
    log::note("File is OK");
}

void match(const Session& session, const NbodyOptions& options, const MatchRequest& request) {
    if (!options.data_file) throw InputError("a match needs the data: give --histogram-file (-h)");
    const CommandFiles files(session);
    files.protect(*options.data_file, "-h");
    files.protect(request.model_file, "the model");
    if (options.script_file) files.protect(*options.script_file, "-f");
    if (!options.run.result_file.empty()) files.add_output(options.run.result_file, "--result");
    const auto read = [&](const std::string& name, const char* flag, nbody::HistogramRole role) {
        return parse_histogram(*files.read(name, flag, nbody::max_histogram_bytes), name, role);
    };
    const nbody::Scorer scorer(read(*options.data_file, "-h", nbody::HistogramRole::data), request.terms);
    const nbody::Histogram model = read(request.model_file, "the model", nbody::HistogramRole::model);
    const nbody::Score score = scorer.match(model);
    const auto explain = [&] {
        if (options.run.verbose) print(stdout, explain_match(scorer.data(), model, score));
    };

    for (const auto& [term, value] : score.terms) {
        if (!std::isnan(value)) continue;
        explain();
        throw InputError(
            fmt::format("{} cannot be scored against {}: the {} term is undefined{}", request.model_file,
                        *options.data_file, info(term).description,
                        term == nbody::Term::shape
                            ? ", since the model has no object in some range or lies too far from the data"
                            : ""));
    }
    if (score.measured_entries > 0) log::note(describe_entries(score));
    Outputs outputs = {explain};
    add_tags(outputs, session, options.run, total_tag(score));
    write_all(outputs);
}

/// Hides a driver's start-up behind the making of the bodies. Their number is not yet known, so
/// under `auto` that waits for the signs of a long job: many steps, and a set-up that takes a while.
nbody::Workunit load_while_device_opens(RunLoop& run, cl_util::Backend backend, const nbody::Script& script) {
    constexpr std::int64_t many_steps = 1000;
    constexpr auto a_while = std::chrono::milliseconds(30);
    nbody::WorkunitLoader loader(script);
    if (!loader.has_field_function()) {
        if (backend != cl_util::Backend::automatic) {
            run.open_device_early({});
        } else if (loader.context().steps >= many_steps) {
            run.open_device_early(a_while);
        }
    }
    return std::move(loader).finish();
}

void simulate(Session& session, const NbodyOptions& options) {
    const CommandFiles files(session);
    RunLoop run(session, options.run, files);
    const bool complete = options.script_file && options.seed;
    const NbodyInvocation invocation =
        gather_invocation(files, options, complete ? std::vector<std::string>() : run.stored_invocations());
    if (!invocation.data && !options.histogram_output && !options.body_output && !options.print_histogram &&
        !options.timing && !(options.view_port && !session.under_boinc()))
        throw Failure(Status::nothing_to_do,
                      "no result is asked for: give at least one of -h, -z, -o, -m, -t and --view");
    declare_outputs(files, options);
    LiveView view(session, options, invocation.script.name);

    nbody::WorkunitInputs inputs = workunit_inputs(session, files, options, invocation);
    inputs.script.poll = [&run] { run.obey_during_set_up(); };
    const nbody::Snapshots files_in_run = snapshots(session, options);
    nbody::WorkunitRun task(std::move(inputs), run.cpu(), files_in_run);
    if (!run.resume(task))
        task.start(load_while_device_opens(run, options.run.engine.backend, task.script()));
    view.show(task.batch(), invocation.arguments);
    run.execute(task.batch(), task, encode(invocation));

    const Simulation& simulation = task.batch().simulation(0);
    const nbody::Outcome outcome = simulation.outcome();
    const nbody::FileStyle style = files_in_run.style;
    Outputs outputs;
    if (const auto& name = options.histogram_output)
        outputs.emplace_back([&] { write_histogram(session.resolve(*name), simulation, outcome, style); });
    if (const auto& name = options.body_output)
        outputs.emplace_back(
            [&] { write_bodies(session.resolve(*name), simulation, outcome.bodies, style); });
    if (options.timing)
        outputs.emplace_back(
            [&] { print(stdout, fmt::format("<run_time> {:f} </run_time>\n", run.seconds())); });
    if (options.print_histogram)
        outputs.emplace_back(
            [&] { print(stderr, format_histogram(simulation.histogram(), style.enclosed)); });
    if (outcome.score && outcome.score->measured_entries > 0) log::note(describe_entries(*outcome.score));
    run.finish(outcome.score ? result_tags(*outcome.score) : "", std::move(outputs));
    view.linger(task.batch().engine());
}

}  // namespace

void run_nbody_command(Session& session, const std::vector<std::string>& words) {
    const NbodyOptions options = parse_nbody_options(session, words);
    try {
        if (options.verify) {
            verify(session, options);
        } else if (options.match) {
            match(session, options, *options.match);
        } else if (!options.bundle.file.empty()) {
            simulate_bundle(session, options);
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
