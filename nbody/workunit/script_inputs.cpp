#include "nbody/workunit/script_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "checkpoint/bytes.hpp"
#include "common/text_input.hpp"

namespace starstream::nbody {

namespace {

using checkpoint::CheckpointError;

constexpr char no_file_mark = '\0';

std::uint64_t variable_digest(const std::string& name) {
    const char* const value = std::getenv(name.c_str());
    return value == nullptr ? no_file : file_digest(value);
}

}  // namespace

ScriptInputs::ScriptInputs(Script& script) : read_(std::make_shared<std::vector<NameAndPath>>()) {
    if (!script.files) script.files = std::make_shared<FileGuard>();
    const auto note = [read = read_](const std::string& name, const std::string& path) {
        if (std::ranges::find(*read, name, &NameAndPath::first) == read->end())
            read->emplace_back(name, path);
    };
    script.input_path = [note, resolve = script.input_path](const std::string& name) {
        std::string path = resolve ? resolve(name) : name;
        note(name, path);
        return path;
    };
    script.on_variable = [note](const std::string& name) {
        if (!name.empty()) note(no_file_mark + name, {});
    };
    script.on_stream = [note] { note({no_file_mark}, {}); };
    access_ = static_cast<const lua::FileAccess&>(script);
}

std::vector<ScriptInput> ScriptInputs::list() const {
    std::vector<ScriptInput> inputs;
    for (const auto& [name, path] : *read_) {
        const std::optional<std::uint64_t> digest =
            name.starts_with(no_file_mark) ? variable_digest(name.substr(1)) : access_.files->digest(path);
        if (digest) inputs.push_back({name, *digest});
    }
    return inputs;
}

void ScriptInputs::check_file(const ScriptInput& input) const {
    std::uint64_t digest = no_file;
    try {
        digest = file_digest(*access_.read_input(input.name));
    } catch (const InputError&) {
        if (input.hash != no_file) throw CheckpointError(quote(input.name) + " can no longer be read");
    }
    if (digest != input.hash) throw CheckpointError(quote(input.name) + " has changed since it was made");
}

// Up to the first difference the script would read the same files, so no stray one becomes an input.
void ScriptInputs::check(const std::vector<ScriptInput>& stored) const {
    for (const ScriptInput& input : stored) {
        if (!input.name.starts_with(no_file_mark)) {
            check_file(input);
            continue;
        }
        const std::string variable = input.name.substr(1);
        if (variable.empty())
            throw CheckpointError(
                "its script read standard input or a command's output, which may differ now");
        access_.on_variable(variable);
        if (variable_digest(variable) != input.hash)
            throw CheckpointError(
                fmt::format("the variable {} has changed since it was made", quote(variable)));
    }
}

}  // namespace starstream::nbody
