// `starstream separation`: scores a bundle of models against a stripe, or draws a mock catalogue.
#include <fmt/core.h>

#include <cstdio>
#include <ctime>
#include <filesystem>
#include <memory>
#include <utility>

#include "app/commands.hpp"
#include "app/report.hpp"
#include "app/run_loop.hpp"
#include "common/atomic_file.hpp"
#include "common/log.hpp"
#include "common/path.hpp"
#include "common/text_input.hpp"
#include "separation/bundle.hpp"
#include "separation/footprint.hpp"
#include "separation/input/parameter_file.hpp"
#include "separation/job.hpp"
#include "separation/membership.hpp"
#include "separation/mock.hpp"

namespace starstream::app {
namespace {

using separation::Integral;
using separation::Model;
using separation::Result;

constexpr const char* likelihood_file = "results.txt";

struct Request {
    std::string parameter_file = "astronomy_parameters.txt";
    std::string star_file = "stars.txt";
    bool star_file_given = false;
    std::optional<std::string> bundle_file;
    std::vector<std::string> numbers;
    separation::Options options;
    std::string output_file;
    std::string report_file;
    bool write_likelihood = false;
    std::optional<int> mock_stars;
    std::uint32_t seed = 0;
    RunOptions run;
};

Request parse_request(const Session& session, const std::vector<std::string>& words) {
    Request request;
    std::optional<std::uint32_t> seed;
    Flags flags(session, "[flags] [-np N -p] [numbers]", Arguments::numbers);
    flags.heading("Input");
    flags.add(
        {"astronomy-parameter-file", 'a', "FILE", "stripe and model, Lua or text (astronomy_parameters.txt)"},
        request.parameter_file);
    flags.add({"star-points-file", 's', "FILE", "the stars (stars.txt)"}, request.star_file);
    flags.add({"bundle", '\0', "FILE", "sets of parameters, one to a line, in place of the numbers"},
              request.bundle_file);
    flags.heading("Model");
    flags.add({"modfit", 'f', "", "two-sided magnitude kernel and colour completeness"},
              request.options.modfit);
    flags.add({"newbg", 'y', "", "a broken power law as the background"}, request.options.broken_power_law);
    flags.add({"integral", '\0', "fast|direct", "adaptive quadrature (the default), or every grid point"},
              [&](const std::string& value) {
                  if (value != "fast" && value != "direct")
                      throw InputError(quote(value) + " is neither fast nor direct");
                  request.options.integral = value == "fast" ? Integral::fast : Integral::direct;
              });
    flags.heading("Output");
    flags.add({"output", 'o', "FILE", "write each star's membership, or the stars of --mock"},
              request.output_file);
    flags.add({"report", '\0', "FILE", "write the likelihood of each set of --bundle, or why it has none"},
              request.report_file);
    flags.add({"mock", '\0', "N", "draw N stars from the model, to -o or standard output"},
              request.mock_stars, 1, static_cast<int>(separation::limits::stars));
    flags.add_seed({"seed", 'e', "N", "for -o and --mock (the time in seconds)"}, seed);
    flags.add({"print-likelihood-text", 't', "", "write the last likelihood to results.txt"},
              request.write_likelihood);
    add_run_flags(flags, session, request.run);

    if (words.empty()) {
        std::fputs(flags.usage().c_str(), stderr);
        throw InputError("no arguments were given; --help describes them");
    }
    request.numbers = flags.parse(words);
    if (request.bundle_file && !request.numbers.empty()) {
        throw InputError("sets come from --bundle or from the command line, not from both");
    }
    if (!request.report_file.empty()) {
        if (!request.bundle_file) throw InputError("--report needs --bundle");
        if (const std::string others = flags.given({"output", "mock", "result", "print-likelihood-text"});
            !others.empty())
            throw InputError(fmt::format("--report does not go with {}", others));
    }
    request.star_file_given = !flags.given({"star-points-file"}).empty();
    if (request.mock_stars) {
        if (const std::string outputs = flags.given({"result", "print-likelihood-text"}); !outputs.empty())
            throw InputError(fmt::format("--mock scores nothing, so it has nothing for {}", outputs));
        if (const std::string unused = flags.given({"star-points-file", "integral"}); !unused.empty())
            log::warning(fmt::format("--mock scores nothing, and does not use {}", unused));
    }
    request.seed = seed.value_or(static_cast<std::uint32_t>(std::time(nullptr)));
    if (!seed && !request.mock_stars && !request.output_file.empty())
        log::note(fmt::format("Using --seed {}, from the clock", request.seed));
    return request;
}

separation::Bundle read_bundle(const CommandFiles& files, const Request& request) {
    if (!request.bundle_file) return separation::Bundle(request.numbers);
    return {*files.read(*request.bundle_file, "--bundle", separation::limits::bundle_file_bytes),
            *request.bundle_file};
}

void write_mock(const Session& session, const Request& request, const separation::Survey& survey,
                const std::vector<Model>& models) {
    if (models.size() != 1) throw InputError(fmt::format("--mock takes one set, not {}", models.size()));
    const separation::Mock mock = separation::draw_mock(
        survey, models.front(), request.options, static_cast<std::size_t>(*request.mock_stars), request.seed);
    const std::string text = fmt::format(
        "# A MOCK catalogue, not observed stars: drawn from {}{}{} with seed {}.\n{}",
        quote(as_path(request.parameter_file).filename().string()),
        request.options.modfit ? ", --modfit" : "", request.options.broken_power_law ? ", --newbg" : "",
        request.seed, separation::format_stars(mock.stars));
    if (request.output_file.empty()) return print(stdout, text);
    write_file_atomically(session.resolve(request.output_file), text);
}

/// The draws run on from set to set, and the file holds the last set's.
void add_memberships(Outputs& outputs, const std::string& path, separation::BundleJob& job,
                     std::uint32_t seed) {
    Random random(seed);
    separation::Membership membership;
    std::string summary;
    for (std::size_t set = 0; set < job.models().size(); ++set) {
        membership = draw_membership(job.stripe(), job.models()[set], job.results()[set], random);
        summary += format_summary(job.stripe(), job.models()[set], job.results()[set], membership);
    }
    outputs.emplace_back([&job, path, membership = std::move(membership)] {
        write_file_atomically(path, format_members(job.stripe(), membership));
    });
    outputs.emplace_back([summary = std::move(summary)] { print(stdout, summary); });
}

void warn_of_hidden_streams(const std::vector<Result>& results) {
    for (std::size_t set = 0; set < results.size(); ++set) {
        for (const std::size_t stream : results[set].hidden_streams()) {
            log::warning(
                fmt::format("set {}: stream {} lies almost wholly in a cut, so its integral and the "
                            "likelihood are mostly rounding error",
                            set + 1, stream + 1));
        }
    }
}

separation::Parameters read_parameters(const CommandFiles& files, const Request& request,
                                       const std::vector<std::string>& script_arguments) {
    return separation::parse_parameters(
        *files.read(request.parameter_file, "-a", separation::limits::parameter_file_bytes),
        request.parameter_file, script_arguments);
}

/// Returns the finished job, on the CPU: the run loop no longer stands by to replace a GPU that fails.
std::unique_ptr<separation::BundleJob> evaluate(RunLoop& run, const CommandFiles& files,
                                                const Request& request, const separation::Survey& survey,
                                                std::vector<Model> models) {
    std::vector<separation::Star> stars = separation::parse_stars(
        *files.read(request.star_file, "-s", separation::limits::star_file_bytes), request.star_file);
    const separation::Footprint footprint(survey, stars, request.star_file);
    auto job = std::make_unique<separation::BundleJob>(
        separation::Stripe(survey, std::move(stars), request.options, run.cpu()), std::move(models));
    // Work that an earlier release began on such stars may still be finished.
    if (!run.resume(*job)) footprint.refuse_foreign_stars();
    footprint.warn_of_strays();
    run.execute(*job, *job);
    log::detail(fmt::format("Evaluated the sets in {:.6f} s", run.seconds()));
    job->use_engine(run.cpu());
    return job;
}

/// As in a fit, the parameter file gets no arguments, and a refused set fails alone.
void report_bundle(Session& session, const CommandFiles& files, const Request& request,
                   const separation::Bundle& bundle) {
    const separation::Parameters parameters = read_parameters(files, request, {});
    files.protect(request.star_file, "-s");
    files.add_output(request.report_file, "--report");
    std::vector<ReportLine> lines;
    std::vector<Model> models;
    for (const std::span<const double> set : bundle.sets(parameters)) {
        try {
            models.push_back(parameters.with(set));
            lines.emplace_back();
        } catch (const InputError& error) {
            lines.push_back(failure_line(error.what()));
        }
    }

    RunLoop run(session, request.run, files);
    const auto job =
        models.empty() ? nullptr : evaluate(run, files, request, parameters.survey, std::move(models));
    std::size_t evaluated = 0;
    for (ReportLine& line : lines) {
        if (!line.is_null()) continue;
        const Result& result = job->results().at(evaluated++);
        line["likelihood"] = result.likelihood;
        for (const std::size_t stream : result.hidden_streams()) line["hidden_streams"].push_back(stream + 1);
    }
    run.finish("", {[&] { write_report(session, request.report_file, lines); }});
}

}  // namespace

void run_separation_command(Session& session, const std::vector<std::string>& words) {
    const Request request = parse_request(session, words);
    const CommandFiles files(session);
    const separation::Bundle bundle = read_bundle(files, request);
    if (!request.report_file.empty()) return report_bundle(session, files, request, bundle);
    const separation::Parameters parameters = read_parameters(files, request, bundle.script_arguments());
    std::vector<Model> models = bundle.models(parameters);
    if (request.options.broken_power_law && has_quadratic_term(parameters.model.background)) {
        log::warning("ignoring a, b and c: the background of --newbg has no quadratic term");
    }
    if (!request.mock_stars || request.star_file_given) files.protect(request.star_file, "-s");
    if (!request.output_file.empty()) files.add_output(request.output_file, "-o");
    if (request.write_likelihood) files.add_output(likelihood_file, "-t");
    if (request.mock_stars) return write_mock(session, request, parameters.survey, models);

    RunLoop run(session, request.run, files);
    const auto job = evaluate(run, files, request, parameters.survey, std::move(models));
    warn_of_hidden_streams(job->results());

    Outputs outputs;
    if (!request.output_file.empty())
        add_memberships(outputs, session.resolve(request.output_file), *job, request.seed);
    if (request.write_likelihood) {
        outputs.emplace_back([&] {
            write_file_atomically(session.resolve(likelihood_file),
                                  separation::format_fixed(job->results().back().likelihood, 15));
        });
    }
    run.finish(separation::format_tags(job->results(), parameters.free.size()), std::move(outputs));
}

}  // namespace starstream::app
