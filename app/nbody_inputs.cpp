#include "app/nbody_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "app/status.hpp"
#include "checkpoint/bytes.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"

namespace starstream::app {
namespace {

constexpr std::uint32_t invocation_version = 2;
constexpr std::size_t max_script_bytes = std::size_t{1} << 28;

NamedText read_input(const CommandFiles& files, const std::string& name, const char* flag,
                     std::size_t max_bytes, Status status) {
    try {
        return {name, *files.read(name, flag, max_bytes)};
    } catch (const InputError& error) {
        throw Failure(status, error.what());
    }
}

/// A task's inputs are the plain names in its slot, less the client's own files, one of which
/// holds the volunteer's account key.
bool is_task_input(const std::string& name) {
    const std::string lower = lower_case(name);
    const bool plain = !name.empty() && name.front() != '.' &&
                       name.find_first_of(std::string_view("/\\:\0", 4)) == std::string::npos;
    return plain && !lower.starts_with("init_data.") && !lower.starts_with("boinc_") && lower != "stderr.txt";
}

/// Empty if a later release wrote it.
std::optional<NbodyInvocation> decode_invocation(const std::string& bytes) {
    checkpoint::Reader reader(bytes);
    const auto get = [&] { return NamedText{reader.text(), reader.text()}; };
    try {
        const std::uint32_t version = reader.version(invocation_version);
        NbodyInvocation invocation;
        invocation.seed = reader.u32();
        invocation.script = get();
        invocation.arguments.resize(reader.count(sizeof(std::uint64_t)));
        for (std::string& argument : invocation.arguments) argument = reader.text();
        if (reader.boolean()) invocation.data = get();
        if (version >= 2) invocation.draw = reader.u32();
        return invocation;
    } catch (const checkpoint::CheckpointError&) {
        return std::nullopt;
    }
}

bool same_simulation(const NbodyInvocation& a, const NbodyInvocation& b) {
    return a.script.text == b.script.text && a.arguments == b.arguments && a.seed == b.seed &&
           a.draw == b.draw;
}

std::string_view data_text(const NbodyInvocation& invocation) {
    return invocation.data ? invocation.data->text : std::string_view();
}

}  // namespace

std::string encode(const NbodyInvocation& invocation) {
    checkpoint::Writer writer;
    const auto put = [&](const NamedText& file) {
        writer.text(file.name);
        writer.text(file.text);
    };
    writer.u32(invocation_version);
    writer.u32(invocation.seed);
    put(invocation.script);
    writer.u64(invocation.arguments.size());
    for (const std::string& argument : invocation.arguments) writer.text(argument);
    writer.boolean(invocation.data.has_value());
    if (invocation.data) put(*invocation.data);
    writer.u32(invocation.draw);
    return writer.bytes();
}

NbodyInvocation gather_invocation(const CommandFiles& files, const NbodyOptions& options,
                                  const std::vector<std::string>& stored) {
    std::optional<NamedText> script;
    std::optional<NamedText> data;
    if (options.script_file)
        script = read_input(files, *options.script_file, "-f", max_script_bytes, Status::script);
    if (options.data_file)
        data = read_input(files, *options.data_file, "-h", nbody::max_histogram_bytes, Status::histogram);

    std::vector<NbodyInvocation> invocations;
    for (const std::string& bytes : stored) {
        if (std::optional<NbodyInvocation> invocation = decode_invocation(bytes))
            invocations.push_back(std::move(*invocation));
    }
    const auto with_flags = [&](NbodyInvocation invocation) {
        if (script) invocation = {.script = *script, .seed = invocation.seed};
        if (!options.arguments.empty()) invocation.arguments = options.arguments;
        if (data) invocation.data = data;
        invocation.seed = options.seed.value_or(invocation.seed);
        invocation.draw = options.draw.value_or(invocation.draw);
        return invocation;
    };
    // The data's text may differ where their values do not, so other data are the second choice.
    auto chosen = std::ranges::find_if(invocations, [&](const NbodyInvocation& each) {
        const NbodyInvocation wanted = with_flags(each);
        return same_simulation(each, wanted) && data_text(each) == data_text(wanted);
    });
    if (chosen == invocations.end()) {
        chosen = std::ranges::find_if(invocations, [&](const NbodyInvocation& each) {
            return same_simulation(each, with_flags(each));
        });
    }
    const bool continues = chosen != invocations.end();
    if (!script && invocations.empty()) {
        throw Failure(
            Status::nothing_to_do,
            "there is no workunit: give --input-file (-f), or a checkpoint; --help lists the flags");
    }

    NbodyInvocation invocation = with_flags(continues ? *chosen
                                            : script  ? NbodyInvocation()
                                                      : invocations.front());
    if (!script) {
        log::note(fmt::format("Using the workunit {}, from the checkpoint", quote(invocation.script.name)));
        files.protect(invocation.script.name, "the checkpoint's -f");
        if (invocation.data && !data) files.protect(invocation.data->name, "the checkpoint's -h");
    }
    if (!options.seed) {
        if (!continues) invocation.seed = static_cast<std::uint32_t>(std::time(nullptr));
        log::note(
            fmt::format("Using --seed {}, from the {}", invocation.seed, continues ? "checkpoint" : "clock"));
    }
    return invocation;
}

nbody::WorkunitInputs workunit_inputs(const Session& session, const CommandFiles& files,
                                      const NbodyOptions& options, const NbodyInvocation& invocation) {
    nbody::WorkunitInputs inputs;
    nbody::Script& script = inputs.script;
    script.name = invocation.script.name;
    script.text = invocation.script.text;
    script.arguments = invocation.arguments;
    script.seed = invocation.seed;
    script.draw = invocation.draw;
    script.files = files.guard();
    script.standalone = !session.under_boinc();
    script.debug_libraries = options.debug_libraries && !session.under_boinc();
    script.output_path = [&session](const std::string& name) { return session.resolve(name); };
    script.input_path = [&session](const std::string& name) {
        if (session.under_boinc() && !is_task_input(name))
            throw InputError(fmt::format("{} is not one of the task's input files", quote(name)));
        return session.resolve(name);
    };
    inputs.needs_histogram = options.histogram_output || options.print_histogram;
    try {
        if (invocation.data)
            inputs.data =
                parse_histogram(invocation.data->text, invocation.data->name, nbody::HistogramRole::data);
    } catch (const InputError& error) {
        throw nbody::HistogramError(error.what());
    }
    return inputs;
}

nbody::Snapshots snapshots(const Session& session, const NbodyOptions& options) {
    return {.path = [&session](const std::string& name) { return session.resolve(name); },
            .style = {.enclosed = session.under_boinc(), .columns = options.body_columns}};
}

}  // namespace starstream::app
