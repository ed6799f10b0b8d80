#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>

#include "common/text_input.hpp"
#include "nbody/scoring/sky.hpp"
#include "nbody/simulation/simulation.hpp"
#include "nbody/workunit/body_file.hpp"
#include "python/bindings/histogram.hpp"
#include "python/bindings/shared_engine.hpp"

namespace starstream::python {
namespace {

using nbody::Body;
using Path = std::filesystem::path;

nb::dict to_columns(const std::vector<Body>& bodies) {
    nb::dict columns;
    columns["position"] = column(bodies, [](const Body& body) { return body.position; });
    columns["velocity"] = column(bodies, [](const Body& body) { return body.velocity; });
    columns["mass"] = column(bodies, [](const Body& body) { return body.mass; });
    columns["id"] = column(bodies, [](const Body& body) { return body.id; });
    columns["dark"] = column(bodies, [](const Body& body) -> std::uint8_t { return body.dark(); });
    return columns;
}

nb::dict to_frame(const nbody::Context& context, const nbody::HistogramSettings& settings) {
    const Vec3 v = context.sun_velocity;
    nb::dict frame;
    frame["sun_distance"] = context.sun_distance;
    frame["sun_velocity"] = nb::make_tuple(v.x, v.y, v.z);
    frame["stream_angles"] = nb::make_tuple(settings.phi, settings.theta, settings.psi);
    return frame;
}

nb::dict observe(const Triples& position, const Triples& velocity, double sun_distance,
                 std::array<double, 3> sun_velocity, std::array<double, 3> angles) {
    if (position.shape(0) != velocity.shape(0)) throw InputError("each position needs one velocity");
    nbody::Context context;
    context.sun_distance = sun_distance;
    context.sun_velocity = {sun_velocity[0], sun_velocity[1], sun_velocity[2]};
    const nbody::Sun sun = sun_of(context);
    nbody::HistogramSettings settings;
    settings.phi = angles[0];
    settings.theta = angles[1];
    settings.psi = angles[2];
    const nbody::Rotation frame = stream_frame(settings);

    constexpr std::array names = {"l",
                                  "b",
                                  "lambda_",
                                  "beta",
                                  "distance",
                                  "line_of_sight_velocity",
                                  "proper_motion_ra",
                                  "proper_motion_dec"};
    std::vector<std::array<double, names.size()>> rows(position.shape(0));
    without_gil([&] {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const auto [l, b] = galactic_position(sun, row(position, i));
            const auto [lambda, beta] = stream_position(sun, frame, row(position, i));
            const nbody::SkyMotion m = sky_motion(sun, row(position, i), row(velocity, i));
            rows[i] = {l,
                       b,
                       lambda,
                       beta,
                       m.distance,
                       m.line_of_sight_velocity,
                       m.proper_motion_ra,
                       m.proper_motion_dec};
        }
    });
    nb::dict columns;
    for (std::size_t k = 0; k < names.size(); ++k)
        columns[names[k]] = column(rows, [k](const auto& each) { return each[k]; });
    return columns;
}

/// A simulation whose state is on the host between calls, so that only advance() meets a device.
class Run {
public:
    Run(std::shared_ptr<SharedEngine> shared, const Path& workunit, std::vector<std::string> arguments,
        std::uint32_t seed, const nbody::Histogram* data, const std::optional<Path>& snapshots)
        : shared_(std::move(shared)), engine_(shared_->cpu()) {
        constexpr std::size_t max_script_bytes = std::size_t{1} << 28;
        nbody::SimulationInputs inputs;
        inputs.script.name = workunit;
        inputs.script.arguments = std::move(arguments);
        inputs.script.seed = seed;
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
            inputs.script.text = read_file(workunit, max_script_bytes);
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
        fields["frame"] = to_frame(context, histogram.value_or(nbody::HistogramSettings{}));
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
        const nbody::Outcome reported = simulation.outcome();
        if (histogram_file) simulation.write_histogram(*histogram_file, reported);
        if (body_file) simulation.write_bodies(*body_file, reported.bodies);
    });
}

}  // namespace

void bind_nbody(nb::module_& module) {
    using nbody::Simulation;
    nb::class_<Run>(module, "Run")
        .def(nb::init<std::shared_ptr<SharedEngine>, const Path&, std::vector<std::string>, std::uint32_t,
                      const nbody::Histogram*, const std::optional<Path>&>(),
             nb::arg("engine"), nb::arg("workunit"), nb::arg("arguments"), nb::arg("seed"),
             nb::arg("data").none(), nb::arg("snapshots").none())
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
    module.def("observe", observe);
    module.def("read_initial_bodies", [](const Path& path) {
        return to_columns(without_gil([&] { return nbody::read_body_file(path); }));
    });
    module.attr("DEFAULT_FRAME") = to_frame({}, {});
    module.attr("SOLAR_MASSES_PER_UNIT") = nbody::solar_masses_per_unit;
}

}  // namespace starstream::python
