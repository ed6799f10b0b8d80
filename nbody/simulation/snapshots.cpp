#include "nbody/simulation/snapshots.hpp"

#include <charconv>
#include <filesystem>

#include "common/atomic_file.hpp"
#include "nbody/simulation/course.hpp"

namespace starstream::nbody {
namespace {

std::string claim(const SimulationInputs& inputs, const std::string& name, const char* key) {
    std::string path = inputs.snapshot_path(name);
    inputs.script.files->reserve(path, key);
    return path;
}

}  // namespace

std::string claim_initial_output(const SimulationInputs& inputs) {
    return claim(inputs, "initial.out", "InitialOutput");
}

std::string claim_snapshot(const SimulationInputs& inputs, std::int64_t step) {
    return claim(inputs, std::to_string(step), "MultiOutput");
}

void check_snapshots(const SimulationInputs& inputs, const Context& context, std::int64_t step) {
    if (!inputs.snapshot_path) return;
    if (context.initial_output) {
        const std::string path = claim_initial_output(inputs);
        if (step == 0) check_writable(path);
    }
    if (!context.multi_output) return;

    const std::filesystem::path folder = std::filesystem::path(inputs.snapshot_path("")).parent_path();
    for (const std::string& name : inputs.script.files->names_in_use(folder.string())) {
        std::int64_t number = -1;
        std::from_chars(name.data(), name.data() + name.size(), number);
        if (number >= 0 && std::to_string(number) == name && is_snapshot_step(context, number))
            check_writable(claim_snapshot(inputs, number));
    }
    const std::int64_t next = next_stop(context, false, step - 1);
    if (is_snapshot_step(context, next)) check_writable(claim_snapshot(inputs, next));
}

}  // namespace starstream::nbody
