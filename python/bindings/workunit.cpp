// Loads a Model from a Lua workunit.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "nbody/scoring/histogram_reader.hpp"
#include "nbody/workunit/load_model.hpp"
#include "python/bindings/bindings.hpp"
#include "python/bindings/model.hpp"
#include "python/bindings/shared_engine.hpp"

namespace starstream::python {
namespace {

using Path = std::filesystem::path;

nbody::Script script_of(const std::shared_ptr<FileGuard>& files, const Path& name, const nb::bytes& text,
                        std::vector<std::string> arguments, std::uint32_t seed, std::uint32_t draw) {
    nbody::Script script;
    script.name = name;
    script.arguments = std::move(arguments);
    script.text.assign(text.c_str(), text.size());
    script.files = files;
    script.seed = seed;
    script.draw = draw;
    return script;
}

/// Without making the bodies, which is most of a set-up's cost.
std::int64_t workunit_steps(const std::shared_ptr<FileGuard>& files, const Path& name, const nb::bytes& text,
                            std::vector<std::string> arguments, std::uint32_t seed, std::uint32_t draw) {
    nbody::Script script = script_of(files, name, text, std::move(arguments), seed, draw);
    script.poll = check_signals;
    return without_gil([&] {
        reset_floating_point_mode();
        return nbody::WorkunitLoader(script).context().steps;
    });
}

/// With an engine it uses that engine's threads. Without, it takes one, and waits for no other work.
BoundModel load_workunit(SharedEngine* engine, const std::shared_ptr<FileGuard>& files, const Path& name,
                         const nb::bytes& text, std::vector<std::string> arguments, std::uint32_t seed,
                         std::uint32_t draw, const nbody::Histogram* data) {
    nbody::WorkunitInputs inputs = {.script = script_of(files, name, text, std::move(arguments), seed, draw)};
    nbody::Script& script = inputs.script;
    if (engine != nullptr) script.threads = engine->cpu().threads.get();
    if (data != nullptr) inputs.data = *data;

    // A Lua potential keeps the script, and an interrupt inside it would leave a step half done.
    const auto loading = std::make_shared<bool>(true);
    script.poll = [loading] {
        if (*loading) check_signals();
    };
    const auto load = [&] {
        reset_floating_point_mode();
        BoundModel loaded = {load_model(nbody::load_workunit(script), inputs), files};
        *loading = false;
        validate(loaded.model);
        return loaded;
    };
    return engine != nullptr ? engine->alone(load) : without_gil(load);
}

}  // namespace

void bind_workunit(nb::module_& module) {
    module.def("load_workunit", load_workunit, nb::arg("engine").none(), nb::arg("files"), nb::arg("name"),
               nb::arg("text"), nb::arg("arguments"), nb::arg("seed"), nb::arg("draw"),
               nb::arg("data").none());
    module.def("workunit_steps", workunit_steps);
    module.def("read_data", [](FileGuard& files, const Path& path) {
        return without_gil([&] {
            return parse_histogram(*files.read(path, "the data", nbody::max_histogram_bytes), path,
                                   nbody::HistogramRole::data);
        });
    });
}

}  // namespace starstream::python
