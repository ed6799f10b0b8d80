// Makes a Model of Python's values.
#include "python/bindings/model.hpp"

#include <fmt/core.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "nbody/scoring/survey.hpp"
#include "python/bindings/bodies.hpp"
#include "python/bindings/interpreter.hpp"

namespace starstream::python {
namespace {

using nbody::Body;
using nbody::Dynamics;

template <typename T>
using Column = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

constexpr nbody::SettingNames argument_names = {.duration = "duration",
                                                .softening = {.key = "softening", .least = "1.5e-8 kpc"}};

/// It keeps the sign, so that a negative length is refused.
double squared(double length) { return length * std::abs(length); }

/// The bodies of the kth system have the types k and -k. Two systems meet with the larger of their lengths.
nbody::Softening softening_of(const std::vector<Lengths>& systems) {
    const Lengths& first = systems.at(0);
    if (systems.size() == 1 || std::ranges::count(systems, first) == std::ssize(systems)) {
        if (first[0] == first[1] && first[1] == first[2]) return {{squared(first[0])}};
        return {{squared(first[0]), squared(first[1]), squared(first[2])}};
    }
    if (2 * systems.size() > nbody::max_softening_types) {
        throw InputError(fmt::format("at most {} systems can each have their own softening: give 'softening'",
                                     nbody::max_softening_types / 2));
    }
    nbody::Softening table = {.eps2 = {}};
    for (std::int32_t k = 1; std::cmp_less_equal(k, systems.size()); ++k)
        table.types.insert(table.types.end(), {k, -k});
    const auto own = [&](std::int32_t type, std::int32_t other) {
        return systems[static_cast<std::size_t>(std::abs(type) - 1)]
                      [(type < 0 ? 1 : 0) + (other < 0 ? 1 : 0)];
    };
    for (const std::int32_t a : table.types) {
        for (const std::int32_t b : table.types)
            table.eps2.push_back(
                squared(std::abs(a) == std::abs(b) ? own(a, b) : std::max(own(a, a), own(b, b))));
    }
    return table;
}

/// With the longest step up to `timestep` that divides `duration`. One that does but for rounding is kept.
void make_dynamics(Dynamics* self, double duration, double timestep, const std::vector<Lengths>& softenings,
                   double theta) {
    Dynamics dynamics = {
        .time_evolve = duration, .timestep = timestep, .softening = softening_of(softenings), .theta = theta};
    validate(dynamics, argument_names);
    constexpr double rounding = 1e-13;
    const double ratio = duration / timestep;
    const double steps = std::ceil(ratio * (1 - rounding));
    if (steps > ratio * (1 + rounding)) dynamics.timestep = duration / steps;
    dynamics.steps = static_cast<std::int64_t>(std::min(steps, 0x1p62));
    validate(dynamics, argument_names);
    new (self) Dynamics(std::move(dynamics));
}

BoundModel make_model(const nb::handle& bodies, const Dynamics& dynamics, const nbody::ExternalField& field,
                      const nbody::ObservingSetup& setup, const nbody::Histogram* data) {
    BoundModel bound = {.model = {}, .files = std::make_shared<FileGuard>()};
    nbody::Model& model = bound.model;
    model.bodies = checked_bodies(bodies);
    model.dynamics = dynamics;
    model.field = field;
    model.observation = setup.observation;
    model.observation.level = nbody::newest_level;
    model.grid = setup.settings;
    if (data != nullptr) model.data = *data;
    model.provenance = {.time_back = dynamics.time_evolve, .field = describe(field)};
    without_gil([&] { validate(model); });
    return bound;
}

}  // namespace

std::vector<Body> checked_bodies(const nb::handle& given) {
    const auto position = nb::cast<Triples>(given.attr("position"));
    const auto velocity = nb::cast<Triples>(given.attr("velocity"));
    const auto mass = nb::cast<Column<double>>(given.attr("mass"));
    const auto id = nb::cast<Column<std::int32_t>>(given.attr("id"));
    const auto type = nb::cast<Column<std::int32_t>>(given.attr("type"));
    std::vector<Body> bodies(mass.shape(0));
    if (bodies.empty()) throw InputError("'bodies' holds no body");
    for (const std::size_t size : {position.shape(0), velocity.shape(0), id.shape(0), type.shape(0)}) {
        if (size != bodies.size()) throw InputError("the arrays of 'bodies' differ in length");
    }
    const nbody::Softening for_any_type;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        bodies[i] = {row(position, i), row(velocity, i), mass(i), id(i), type(i)};
        if (const auto fault = fault_of(bodies[i], for_any_type))
            throw InputError(fmt::format("'bodies': the body at index {} {}", i, *fault));
    }
    return bodies;
}

void bind_model(nb::module_& module) {
    nb::class_<Dynamics>(module, "Dynamics")
        .def("__init__", make_dynamics)
        .def_ro("timestep", &Dynamics::timestep)
        .def_ro("steps", &Dynamics::steps);
    module.def("make_model", make_model, nb::arg("bodies"), nb::arg("dynamics"), nb::arg("field"),
               nb::arg("setup"), nb::arg("data").none());
    module.def("check_bodies", [](const nb::handle& given) { static_cast<void>(checked_bodies(given)); });
    module.def("tracks_best",
               [](const BoundModel& bound) { return bound.model.observation.use_best_likelihood; });
    module.def("without_best_step", [](BoundModel bound) {
        bound.model.observation.use_best_likelihood = false;
        return bound;
    });
    module.def("initial_bodies", [](const BoundModel& bound) { return to_columns(bound.model.bodies); });
}

}  // namespace starstream::python
