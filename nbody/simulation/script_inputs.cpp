#include "nbody/simulation/script_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "checkpoint/bytes.hpp"
#include "common/text_input.hpp"

namespace starstream::nbody {

ScriptInputs::ScriptInputs(Script& script) : read_(std::make_shared<std::vector<NameAndPath>>()) {
    if (!script.files) script.files = std::make_shared<FileGuard>();
    script.input_path = [read = read_, resolve = script.input_path](const std::string& name) {
        std::string path = resolve ? resolve(name) : name;
        if (std::ranges::find(*read, name, &NameAndPath::first) == read->end())
            read->emplace_back(name, path);
        return path;
    };
    access_ = static_cast<const lua::FileAccess&>(script);
}

std::vector<ScriptInput> ScriptInputs::list() const {
    std::vector<ScriptInput> inputs;
    for (const auto& [name, path] : *read_) {
        if (const std::optional<std::uint64_t> digest = access_.files->digest(path))
            inputs.push_back({name, *digest});
    }
    return inputs;
}

// Up to the first difference the script would read the same files, so no stray one becomes an input.
void ScriptInputs::check(const std::vector<ScriptInput>& stored) const {
    for (const auto& [name, hash] : stored) {
        std::uint64_t digest = no_file;
        try {
            digest = file_digest(*access_.read_input(name));
        } catch (const InputError&) {
            if (hash != no_file)
                throw checkpoint::CheckpointError(fmt::format("{} can no longer be read", quote(name)));
        }
        if (digest != hash)
            throw checkpoint::CheckpointError(fmt::format("{} has changed since it was made", quote(name)));
    }
}

}  // namespace starstream::nbody
