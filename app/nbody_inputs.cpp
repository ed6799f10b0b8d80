#include "app/nbody_inputs.hpp"

#include <fmt/core.h>

#include <ctime>

#include "app/status.hpp"
#include "checkpoint/bytes.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"

namespace starstream::app {
namespace {

constexpr std::uint32_t recipe_version = 1;
constexpr std::size_t max_script_bytes = std::size_t{1} << 28;

NamedText read_input(const Session& session, const std::string& name, std::size_t max_bytes, Status status) {
    try {
        return {name, read_file(session.resolve(name), max_bytes)};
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

}  // namespace

std::string encode(const NbodyRecipe& recipe) {
    checkpoint::Writer writer;
    const auto put = [&](const NamedText& file) {
        writer.text(file.name);
        writer.text(file.text);
    };
    writer.u32(recipe_version);
    writer.u32(recipe.seed);
    put(recipe.script);
    writer.u64(recipe.arguments.size());
    for (const std::string& argument : recipe.arguments) writer.text(argument);
    writer.boolean(recipe.data.has_value());
    if (recipe.data) put(*recipe.data);
    return writer.bytes();
}

std::optional<NbodyRecipe> decode_recipe(const std::string& bytes) {
    checkpoint::Reader reader(bytes);
    const auto get = [&] { return NamedText{reader.text(), reader.text()}; };
    try {
        reader.version(recipe_version);
        NbodyRecipe recipe;
        recipe.seed = reader.u32();
        recipe.script = get();
        recipe.arguments.resize(reader.count(sizeof(std::uint64_t)));
        for (std::string& argument : recipe.arguments) argument = reader.text();
        if (reader.boolean()) recipe.data = get();
        return recipe;
    } catch (const checkpoint::CheckpointError&) {
        return std::nullopt;
    }
}

NbodyRecipe gather_recipe(const Session& session, const NbodyOptions& options,
                          const std::optional<NbodyRecipe>& stored) {
    NbodyRecipe recipe;
    if (options.script_file) {
        recipe.script = read_input(session, *options.script_file, max_script_bytes, Status::script);
    } else if (stored) {
        recipe = *stored;
    } else {
        throw Failure(
            Status::nothing_to_do,
            "there is no workunit: give --input-file (-f), or a checkpoint; --help lists the flags");
    }
    if (!options.arguments.empty()) recipe.arguments = options.arguments;
    if (options.data_file)
        recipe.data = read_input(session, *options.data_file, nbody::max_histogram_bytes, Status::histogram);

    if (options.seed) {
        recipe.seed = *options.seed;
    } else {
        const bool continues = stored && stored->same_workunit(recipe);
        recipe.seed = continues ? stored->seed : static_cast<std::uint32_t>(std::time(nullptr));
        log::note(
            fmt::format("Using --seed {}, from the {}", recipe.seed, continues ? "checkpoint" : "clock"));
    }
    return recipe;
}

nbody::SimulationInputs simulation_inputs(const Session& session, const NbodyOptions& options,
                                          const NbodyRecipe& recipe) {
    const auto resolve = [&session](const std::string& name) { return session.resolve(name); };
    nbody::SimulationInputs inputs;
    nbody::Script& script = inputs.script;
    script.name = recipe.script.name;
    script.text = recipe.script.text;
    script.arguments = recipe.arguments;
    script.seed = recipe.seed;
    script.under_boinc = session.under_boinc();
    script.debug_libraries = options.debug_libraries && !session.under_boinc();
    script.output_path = resolve;
    script.input_path = [&session](const std::string& name) {
        if (session.under_boinc() && !is_task_input(name))
            throw InputError(fmt::format("{} is not one of the task's input files", quote(name)));
        return session.resolve(name);
    };
    inputs.snapshot_path = resolve;
    inputs.needs_histogram = options.histogram_output || options.print_histogram;
    try {
        if (recipe.data)
            inputs.data = parse_histogram(recipe.data->text, recipe.data->name, nbody::HistogramRole::data);
    } catch (const InputError& error) {
        throw nbody::HistogramError(error.what());
    }
    return inputs;
}

}  // namespace starstream::app
