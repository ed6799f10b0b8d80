#include "app/nbody_bundle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "app/nbody_inputs.hpp"
#include "app/nbody_view.hpp"
#include "app/report.hpp"
#include "app/run_loop.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"
#include "nbody/workunit/bundle_run.hpp"

namespace starstream::app {
namespace {

using nlohmann::json;

constexpr std::size_t max_bundle_bytes = std::size_t{16} << 20;

nbody::RunRequest parse_request(std::string_view line, const LineReader& reader) {
    const json run = json::parse(line, nullptr, false);
    const auto arguments = run.find("arguments");
    if (arguments == run.end() || !arguments->is_array() || run.size() != 1 + run.count("draw"))
        reader.fail(R"(a run is a JSON object such as {"arguments": [4, 0.2, "list"], "draw": 1})");
    nbody::RunRequest request;
    for (const json& argument : *arguments) {
        if (!argument.is_string() && !argument.is_number())
            reader.fail("an argument is a number or a string");
        request.arguments.push_back(argument.is_string() ? argument.get<std::string>() : argument.dump());
    }
    if (const auto draw = run.find("draw"); draw != run.end()) {
        if (!draw->is_number_unsigned() ||
            draw->get<std::uint64_t>() > std::numeric_limits<std::uint32_t>::max())
            reader.fail("a draw is a whole number from 0 to 4294967295");
        request.draw = draw->get<std::uint32_t>();
    }
    return request;
}

std::vector<nbody::RunRequest> parse_requests(std::string_view text, const std::string& name) {
    std::vector<nbody::RunRequest> requests;
    LineReader reader(text, name);
    while (const std::optional<std::string_view> line = reader.next())
        requests.push_back(parse_request(*line, reader));
    if (requests.empty()) reader.fail("the file holds no run");
    return requests;
}

ReportLine line_of(const nbody::RunReport& report, bool scored) {
    ReportLine line = report.failure ? failure_line(*report.failure) : ReportLine::object();
    if (!report.failure && scored) {
        line["likelihood"] = report.likelihood;
        line["measured_entries"] = report.measured_entries;
        line["empty_entries"] = report.empty_entries;
    }
    if (!report.histogram.empty()) line["histogram"] = report.histogram;
    for (const nbody::ScriptInput& input : report.opened)
        line["opened"][input.name] = fmt::format("{:x}", input.hash);
    return line;
}

}  // namespace

void simulate_bundle(Session& session, const NbodyOptions& options) {
    const BundleRequest& bundle = options.bundle;
    const CommandFiles files(session);
    RunLoop run(session, options.run, files);
    nbody::WorkunitInputs inputs =
        workunit_inputs(session, files, options, gather_invocation(files, options, {}));
    std::vector<nbody::RunRequest> requests =
        parse_requests(*files.read(bundle.file, "--bundle", max_bundle_bytes), bundle.file);
    files.add_output(bundle.report, "--report");
    inputs.needs_histogram = bundle.histograms;
    inputs.script.standalone = true;  // a search's run is the same on a volunteer's machine as on its own

    LiveView view(session, options, inputs.script.name);
    const std::size_t runs = requests.size();
    nbody::BundleRun job(std::move(inputs), std::move(requests), run.cpu());
    run.resume(job);
    view.show(job, runs, options.data_file.has_value());
    job.prepare([&run] { run.obey_during_set_up(); });
    run.execute(job, job);

    std::vector<ReportLine> lines;
    for (const auto& [index, report] : job.reports()) {
        lines.push_back(line_of(report, options.data_file.has_value()));
        if (report.failure) log::note(fmt::format("Run {} has no result: {}", index + 1, *report.failure));
    }
    run.finish("", {[&] { write_report(session, bundle.report, lines); }});
    view.linger(job.engine());
}

}  // namespace starstream::app
