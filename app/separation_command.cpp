// `starstream separation`: scores a bundle of models against a stripe, or draws a mock catalogue.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>

#include "app/commands.hpp"
#include "app/run.hpp"
#include "common/atomic_file.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"
#include "separation/bundle.hpp"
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
    std::optional<std::string> bundle_file;
    std::vector<std::string> numbers;
    separation::Options options;
    std::string output_file;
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
    request.seed = seed.value_or(static_cast<std::uint32_t>(std::time(nullptr)));
    return request;
}

/// An output must be writable, and must not replace an input.
void check_outputs(const Session& session, const Request& request) {
    const std::string likelihood = request.write_likelihood ? likelihood_file : "";
    const std::string stars = request.mock_stars ? "" : request.star_file;
    for (const std::string& output : {request.output_file, likelihood, request.run.result_file}) {
        if (output.empty()) continue;
        check_writable(session.resolve(output));
        for (const std::string& input : {request.parameter_file, stars, request.bundle_file.value_or("")}) {
            std::error_code absent;
            if (!input.empty() &&
                std::filesystem::equivalent(session.resolve(input), session.resolve(output), absent)) {
                throw InputError(fmt::format("{} is an input, and would be overwritten", output));
            }
        }
    }
}

void print(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw OutputError("cannot write to standard output");
    }
}

void write_mock(const Session& session, const Request& request, const separation::Survey& survey,
                const std::vector<Model>& models) {
    if (models.size() != 1) throw InputError(fmt::format("--mock takes one set, not {}", models.size()));
    const separation::Mock mock = separation::draw_mock(
        survey, models.front(), request.options, static_cast<std::size_t>(*request.mock_stars), request.seed);
    const std::string text = fmt::format(
        "# A MOCK catalogue, not observed stars: drawn from {}{}{} with seed {}.\n{}",
        quote(std::filesystem::path(request.parameter_file).filename().string()),
        request.options.modfit ? ", --modfit" : "", request.options.broken_power_law ? ", --newbg" : "",
        request.seed, separation::format_stars(mock.stars));
    if (request.output_file.empty()) return print(text);
    write_file_atomically(session.resolve(request.output_file), text);
}

/// The draws run on from set to set, and the file holds the last set's.
void write_members(const std::string& path, separation::BundleJob& job, std::uint32_t seed) {
    Random random(seed);
    separation::Membership membership;
    for (std::size_t set = 0; set < job.models().size(); ++set) {
        membership = draw_membership(job.stripe(), job.models()[set], job.results()[set], random);
        print(format_summary(job.stripe(), job.models()[set], job.results()[set], membership));
    }
    write_file_atomically(path, format_members(job.stripe(), membership));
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

}  // namespace

void run_separation_command(Session& session, const std::vector<std::string>& words) {
    const Request request = parse_request(session, words);
    const separation::Bundle bundle = request.bundle_file
                                          ? separation::read_bundle(session.resolve(*request.bundle_file))
                                          : separation::Bundle(request.numbers);
    const separation::Parameters parameters =
        separation::read_parameters(session.resolve(request.parameter_file), bundle.script_arguments());
    std::vector<Model> models = bundle.models(parameters);
    if (request.options.broken_power_law && has_quadratic_term(parameters.model.background)) {
        log::warning("ignoring a, b and c: the background of --newbg has no quadratic term");
    }
    check_outputs(session, request);
    if (request.mock_stars) return write_mock(session, request, parameters.survey, models);

    Run run(session, request.run);
    separation::BundleJob job({parameters.survey, separation::read_stars(session.resolve(request.star_file)),
                               request.options, run.cpu()},
                              std::move(models));
    run.execute(job);
    log::detail(fmt::format("Evaluated the sets in {:.6f} s", run.seconds()));
    warn_of_hidden_streams(job.results());
    // The run loop no longer stands by to replace a GPU that fails.
    job.use_engine(run.cpu());
    run.finish(separation::format_tags(job.results(), parameters.free.size()), [&] {
        if (!request.output_file.empty())
            write_members(session.resolve(request.output_file), job, request.seed);
        if (request.write_likelihood) {
            write_file_atomically(session.resolve(likelihood_file),
                                  separation::format_fixed(job.results().back().likelihood, 15));
        }
    });
}

}  // namespace starstream::app
