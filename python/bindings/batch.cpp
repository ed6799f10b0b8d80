// Runs Models.
#include "nbody/simulation/batch.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include <limits>

#include "nbody/gravity/self_potential.hpp"
#include "nbody/potentials/external_energy.hpp"
#include "python/bindings/bodies.hpp"
#include "python/bindings/histogram.hpp"
#include "python/bindings/model.hpp"
#include "python/bindings/shared_batch.hpp"

namespace starstream::python {
namespace {

using nbody::Batch;
using nbody::Simulation;
using Path = std::filesystem::path;

nb::tuple status(SharedBatch& self, std::size_t index) {
    const auto [step, taken, finished, progress] = self.with_batch([&](const Batch& batch) {
        if (const std::exception_ptr failure = batch.failure(index)) std::rethrow_exception(failure);
        const Simulation& seen = batch.last_seen(index);
        const std::int64_t in_pass = batch.step(index);
        const std::int64_t in_all = seen.state().pass * seen.model().dynamics.steps + in_pass;
        const bool ended = seen.state().finished;
        return std::tuple(in_pass, in_all, ended,
                          ended ? 1 : static_cast<double>(in_all) / std::max(seen.total_steps(), 1.0));
    });
    return nb::make_tuple(step, taken, finished, progress);
}

nb::dict bodies(SharedBatch& self, std::size_t index) {
    return to_columns(
        self.with_member(index, [](const Simulation& member) { return member.model().bodies; }));
}

nb::dict outcome(SharedBatch& self, std::size_t index) {
    const nbody::Outcome reported =
        self.with_member(index, [](const Simulation& member) { return member.outcome(); });
    nb::dict fields;
    fields["step"] = reported.step;
    fields["time"] = reported.time;
    fields["bodies"] = to_columns(reported.bodies);
    fields["histogram"] = nb::cast(reported.histogram, nb::rv_policy::copy);
    fields["likelihood"] = reported.score ? nb::object(to_likelihood(*reported.score)) : nb::none();
    return fields;
}

/// Of any bodies, with the member's softening.
nb::object self_potential(SharedBatch& self, std::size_t index, const nb::handle& given) {
    const std::vector<nbody::Body> bodies = checked_bodies(given);
    return to_array(self.with_member(index, [&](const Simulation& member) {
        return nbody::self_potential(self.cpu(), member.model().dynamics.softening, bodies);
    }));
}

/// At any step of the member's present pass. A Lua function gives only accelerations, and so NaN.
nb::object external_potential(SharedBatch& self, std::size_t index, std::int64_t step,
                              const Triples& position) {
    std::vector<Vec3> positions(position.shape(0));
    for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = row(position, i);
    return to_array(self.with_member(index, [&](const Simulation& member) {
        const nbody::Model& model = member.model();
        if (model.field.needs_cpu())
            return std::vector(positions.size(), std::numeric_limits<double>::quiet_NaN());
        return nbody::external_potential(model.field, model.dynamics.timestep, member.state().present_time,
                                         step, positions);
    }));
}

void write(SharedBatch& self, std::size_t index, FileGuard& files, const std::optional<Path>& body_file,
           const std::optional<Path>& histogram_file) {
    self.with_member(index, [&](const Simulation& member) {
        if (histogram_file) files.add_output(*histogram_file, "the histogram to write");
        if (body_file) files.add_output(*body_file, "the bodies to write");
        const nbody::Outcome reported = member.outcome();
        if (histogram_file) write_histogram(*histogram_file, member, reported, {});
        if (body_file) write_bodies(*body_file, member, reported.bodies, {});
    });
}

nb::dict settings(const BoundModel& bound) {
    const nbody::Model& model = bound.model;
    nb::dict fields;
    fields["count"] = model.bodies.size();
    fields["steps"] = model.dynamics.steps;
    fields["timestep"] = model.dynamics.timestep;
    fields["frame"] = to_fields(nbody::observer_frame(model.observation, model.grid));
    return fields;
}

}  // namespace

void bind_batch(nb::module_& module) {
    using Self = SharedBatch;
    nb::class_<BoundModel>(module, "Model").def("settings", settings);
    nb::class_<Self>(module, "Batch")
        .def(nb::init<std::shared_ptr<SharedEngine>>())
        .def("add", &Self::add, nb::arg("model"), nb::arg("snapshot_folder").none())
        .def("remove",
             [](Self& self, std::size_t index) { self.with_batch([&](Batch& b) { b.remove(index); }); })
        .def("start", &Self::start)
        .def("core_seconds",
             [](Self& self) { return self.with_batch([](Batch& b) { return b.workload().core_seconds; }); })
        .def("has_room", [](Self& self) { return self.with_batch([](Batch& b) { return b.has_room(); }); })
        .def("advance", &Self::advance, nb::arg("last_step").none(), nb::arg("synchronise"))
        .def("ended", [](Self& self) { return self.with_batch([](Batch& b) { return b.ended(); }); })
        .def("device", &Self::device)
        .def("status", status)
        .def("bodies", bodies)
        .def("self_potential", self_potential)
        .def("external_potential", external_potential)
        .def("histogram",
             [](Self& self, std::size_t index) {
                 return self.with_member(index, [](const Simulation& member) { return member.histogram(); });
             })
        .def("likelihood",
             [](Self& self, std::size_t index) {
                 return to_likelihood(
                     self.with_member(index, [](const Simulation& member) { return member.score(); }));
             })
        .def("outcome", outcome)
        .def("write", write, nb::arg("index"), nb::arg("files"), nb::arg("bodies").none(),
             nb::arg("histogram").none());
}

}  // namespace starstream::python
