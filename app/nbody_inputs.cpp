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

constexpr std::uint32_t recipe_version = 2;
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
std::optional<NbodyRecipe> decode_recipe(const std::string& bytes) {
    checkpoint::Reader reader(bytes);
    const auto get = [&] { return NamedText{reader.text(), reader.text()}; };
    try {
        const std::uint32_t version = reader.version(recipe_version);
        NbodyRecipe recipe;
        recipe.seed = reader.u32();
        recipe.script = get();
        recipe.arguments.resize(reader.count(sizeof(std::uint64_t)));
        for (std::string& argument : recipe.arguments) argument = reader.text();
        if (reader.boolean()) recipe.data = get();
        if (version >= 2) recipe.draw = reader.u32();
        return recipe;
    } catch (const checkpoint::CheckpointError&) {
        return std::nullopt;
    }
}

bool same_simulation(const NbodyRecipe& a, const NbodyRecipe& b) {
    return a.script.text == b.script.text && a.arguments == b.arguments && a.seed == b.seed &&
           a.draw == b.draw;
}

std::string_view data_text(const NbodyRecipe& recipe) {
    return recipe.data ? recipe.data->text : std::string_view();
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
    writer.u32(recipe.draw);
    return writer.bytes();
}

NbodyRecipe gather_recipe(const CommandFiles& files, const NbodyOptions& options,
                          const std::vector<std::string>& stored) {
    std::optional<NamedText> script;
    std::optional<NamedText> data;
    if (options.script_file)
        script = read_input(files, *options.script_file, "-f", max_script_bytes, Status::script);
    if (options.data_file)
        data = read_input(files, *options.data_file, "-h", nbody::max_histogram_bytes, Status::histogram);

    std::vector<NbodyRecipe> recipes;
    for (const std::string& bytes : stored) {
        if (std::optional<NbodyRecipe> recipe = decode_recipe(bytes)) recipes.push_back(std::move(*recipe));
    }
    const auto with_flags = [&](NbodyRecipe recipe) {
        if (script) recipe = {.script = *script, .seed = recipe.seed};
        if (!options.arguments.empty()) recipe.arguments = options.arguments;
        if (data) recipe.data = data;
        recipe.seed = options.seed.value_or(recipe.seed);
        recipe.draw = options.draw.value_or(recipe.draw);
        return recipe;
    };
    // The data's text may differ where their values do not, so other data are the second choice.
    auto chosen = std::ranges::find_if(recipes, [&](const NbodyRecipe& each) {
        const NbodyRecipe wanted = with_flags(each);
        return same_simulation(each, wanted) && data_text(each) == data_text(wanted);
    });
    if (chosen == recipes.end()) {
        chosen = std::ranges::find_if(
            recipes, [&](const NbodyRecipe& each) { return same_simulation(each, with_flags(each)); });
    }
    const bool continues = chosen != recipes.end();
    if (!script && recipes.empty()) {
        throw Failure(
            Status::nothing_to_do,
            "there is no workunit: give --input-file (-f), or a checkpoint; --help lists the flags");
    }

    NbodyRecipe recipe = with_flags(continues ? *chosen : script ? NbodyRecipe() : recipes.front());
    if (!script) {
        log::note(fmt::format("Using the workunit {}, from the checkpoint", quote(recipe.script.name)));
        files.protect(recipe.script.name, "the checkpoint's -f");
        if (recipe.data && !data) files.protect(recipe.data->name, "the checkpoint's -h");
    }
    if (!options.seed) {
        if (!continues) recipe.seed = static_cast<std::uint32_t>(std::time(nullptr));
        log::note(
            fmt::format("Using --seed {}, from the {}", recipe.seed, continues ? "checkpoint" : "clock"));
    }
    return recipe;
}

nbody::SimulationInputs simulation_inputs(const Session& session, const CommandFiles& files,
                                          const NbodyOptions& options, const NbodyRecipe& recipe) {
    const auto resolve = [&session](const std::string& name) { return session.resolve(name); };
    nbody::SimulationInputs inputs;
    nbody::Script& script = inputs.script;
    script.name = recipe.script.name;
    script.text = recipe.script.text;
    script.arguments = recipe.arguments;
    script.seed = recipe.seed;
    script.draw = recipe.draw;
    script.files = files.guard();
    script.under_boinc = session.under_boinc();
    script.debug_libraries = options.debug_libraries && !session.under_boinc();
    script.output_path = resolve;
    script.input_path = [&session](const std::string& name) {
        if (session.under_boinc() && !is_task_input(name))
            throw InputError(fmt::format("{} is not one of the task's input files", quote(name)));
        return session.resolve(name);
    };
    inputs.snapshot_path = resolve;
    inputs.body_columns = options.body_columns;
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
