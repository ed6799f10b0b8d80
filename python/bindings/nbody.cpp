#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>

#include "common/file_guard.hpp"
#include "nbody/scoring/histogram_reader.hpp"
#include "nbody/simulation/simulation.hpp"
#include "python/bindings/bodies.hpp"
#include "python/bindings/histogram.hpp"
#include "python/bindings/shared_engine.hpp"

namespace starstream::python {
namespace {

using nbody::Body;
using Path = std::filesystem::path;

/// A simulation whose state is on the host between calls, so that only advance() meets a device.
class Run {
public:
    Run(std::shared_ptr<SharedEngine> shared, const std::shared_ptr<FileGuard>& files, const Path& workunit,
        const nb::bytes& text, std::vector<std::string> arguments, std::uint32_t seed, std::uint32_t draw,
        const nbody::Histogram* data, const std::optional<Path>& snapshots)
        : shared_(std::move(shared)), engine_(shared_->cpu()) {
        nbody::SimulationInputs inputs;
        inputs.script.name = workunit;
        inputs.script.arguments = std::move(arguments);
        inputs.script.text.assign(text.c_str(), text.size());
        inputs.script.files = files;
        inputs.script.seed = seed;
        inputs.script.draw = draw;
        // An interrupt inside a Lua potential would leave a step half done.
        inputs.script.poll = [this] {
            if (!simulation_) check_signals();
        };
        if (data != nullptr) inputs.data = *data;
        if (snapshots)
            inputs.snapshot_path = [folder = *snapshots](const std::string& name) {
                return (folder / name).string();
            };
        shared_->alone([&] {
            auto simulation = std::make_unique<nbody::Simulation>(std::move(inputs), engine_);
            simulation->set_up();
            start(*simulation);
            simulation_ = std::move(simulation);
        });
    }

    ~Run() {
        shared_->alone([&] { simulation_.reset(); });
    }
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    template <typename Work>
    auto with_simulation(const Work& work) {
        return shared_->alone([&] {
            return shared_->with_fallback(*simulation_, engine_, [&] { return work(*simulation_); });
        });
    }

    /// Steps for a moment, and to `target` steps of all passes at most.
    void advance(std::int64_t target) {
        with_simulation([&](nbody::Simulation& simulation) {
            const auto begin = std::chrono::steady_clock::now();
            const std::int64_t steps = std::min(stride_, target - steps_taken(simulation));
            simulation.advance_steps(steps);
            static_cast<void>(simulation.bodies());
            const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - begin;
            if (spent.count() > 2 * slice_seconds) stride_ = (stride_ + 1) / 2;
            if (spent.count() < slice_seconds && steps == stride_) stride_ *= 2;
        });
    }

    [[nodiscard]] nb::tuple status() {
        const auto [step, taken, finished, progress] =
            with_simulation([](const nbody::Simulation& simulation) {
                return std::tuple(simulation.step(), steps_taken(simulation), simulation.finished(),
                                  simulation.progress());
            });
        return nb::make_tuple(step, taken, finished, progress);
    }

    [[nodiscard]] nb::dict settings() {
        const auto [context, histogram] = with_simulation([](const nbody::Simulation& simulation) {
            return std::pair(simulation.context(), simulation.histogram_settings());
        });
        nb::dict fields;
        fields["steps"] = context.steps;
        fields["timestep"] = context.timestep;
        fields["frame"] = to_fields(nbody::observer_frame(context, histogram));
        return fields;
    }

    [[nodiscard]] nb::str device() {
        return to_text(shared_->alone([&] { return engine_.description; }));
    }

private:
    static std::int64_t steps_taken(const nbody::Simulation& simulation) {
        return simulation.pass() * simulation.context().steps + simulation.step();
    }

    void start(nbody::Simulation& simulation) {
        const checkpoint::Workload workload = simulation.workload();
        if (!workload.cpu_only) engine_ = shared_->choose(workload.core_seconds);
        shared_->with_fallback(simulation, engine_, [&] {
            if (engine_.gpu) simulation.check_device(engine_);
            simulation.use_engine(engine_);
        });
    }

    std::shared_ptr<SharedEngine> shared_;
    cl_util::Engine engine_;
    std::unique_ptr<nbody::Simulation> simulation_;  ///< null during the set-up
    std::int64_t stride_ = 1;
};

nb::dict bodies(Run& run) {
    return to_columns(run.with_simulation([](nbody::Simulation& simulation) {
        const std::span<const Body> present = simulation.bodies();
        return std::vector<Body>(present.begin(), present.end());
    }));
}

nb::dict outcome(Run& run) {
    const nbody::Outcome reported = run.with_simulation([](nbody::Simulation& s) { return s.outcome(); });
    nb::dict fields;
    fields["step"] = reported.step;
    fields["time"] = reported.time;
    fields["bodies"] = to_columns(reported.bodies);
    fields["histogram"] = nb::cast(reported.histogram, nb::rv_policy::copy);
    fields["likelihood"] = reported.score ? nb::object(to_likelihood(*reported.score)) : nb::none();
    return fields;
}

void write(Run& run, const std::optional<Path>& body_file, const std::optional<Path>& histogram_file) {
    run.with_simulation([&](nbody::Simulation& simulation) {
        if (histogram_file) simulation.files().add_output(*histogram_file, "the histogram to write");
        if (body_file) simulation.files().add_output(*body_file, "the bodies to write");
        const nbody::Outcome reported = simulation.outcome();
        if (histogram_file) simulation.write_histogram(*histogram_file, reported);
        if (body_file) simulation.write_bodies(*body_file, reported.bodies);
    });
}

}  // namespace

void bind_nbody(nb::module_& module) {
    using nbody::Simulation;
    nb::class_<Run>(module, "Run")
        .def(nb::init<std::shared_ptr<SharedEngine>, const std::shared_ptr<FileGuard>&, const Path&,
                      const nb::bytes&, std::vector<std::string>, std::uint32_t, std::uint32_t,
                      const nbody::Histogram*, const std::optional<Path>&>(),
             nb::arg("engine"), nb::arg("files"), nb::arg("workunit"), nb::arg("text"), nb::arg("arguments"),
             nb::arg("seed"), nb::arg("draw"), nb::arg("data").none(), nb::arg("snapshots").none())
        .def("advance", &Run::advance)
        .def("status", &Run::status)
        .def("settings", &Run::settings)
        .def("device", &Run::device)
        .def("bodies", bodies)
        .def("histogram",
             [](Run& run) { return run.with_simulation([](Simulation& s) { return s.histogram(); }); })
        .def("likelihood",
             [](Run& run) {
                 return to_likelihood(run.with_simulation([](Simulation& s) { return s.score(); }));
             })
        .def("outcome", outcome)
        .def("write", write, nb::arg("bodies").none(), nb::arg("histogram").none());
    module.def("read_data", [](FileGuard& files, const Path& path) {
        return without_gil([&] {
            return parse_histogram(*files.read(path, "the data", nbody::max_histogram_bytes), path,
                                   nbody::HistogramRole::data);
        });
    });
}

}  // namespace starstream::python
