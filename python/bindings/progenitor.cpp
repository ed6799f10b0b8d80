// The bodies of a Model's systems, and the steps and softenings that suit them.
#include "nbody/initial_conditions/progenitor.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <cmath>
#include <limits>

#include "nbody/key_checks.hpp"
#include "python/bindings/bodies.hpp"
#include "python/bindings/interpreter.hpp"
#include "python/bindings/model.hpp"

namespace starstream::python {
namespace {

using nbody::Dwarf;
using nbody::DwarfKind;

/// For bodies that do not pull each other. It matters only where they meet another system.
constexpr double tracer_softening = 1e-3;

DwarfKind kind_named(const std::string& name) {
    for (int kind = 0; const char* known = name_of(static_cast<DwarfKind>(kind)); ++kind) {
        if (name == known) return static_cast<DwarfKind>(kind);
    }
    throw InputError("there is no profile " + name);
}

/// A profile of starstream.dwarf, checked under the names that it has there.
struct Component {
    /// For each member of Dwarf that the kind has, the argument's name and its value.
    using Members = std::map<std::string, std::pair<std::string, double>>;

    Component(const std::string& name, const std::string& kind, double mass, std::size_t bodies,
              Members members)
        : count(bodies) {
        const auto key = [&](const char* member) -> std::string_view { return members[member].first; };
        const auto value = [&](const char* member) { return members[member].second; };
        dwarf = {.kind = kind_named(kind),
                 .mass = mass,
                 .scale_length = value("scale_length"),
                 .r1 = value("r1"),
                 .rc = value("rc"),
                 .n = value("n"),
                 .rcut = value("rcut"),
                 .w0 = value("w0")};
        nbody::KeyChecks{name}.positive("mass", mass);
        validate(dwarf, name, {key("scale_length"), key("r1"), key("rc"), key("rcut"), key("w0")});
    }

    Dwarf dwarf;
    std::size_t count;
};

nbody::Progenitor progenitor_of(const Component* stars, const Component* halo) {
    return {stars != nullptr ? stars->dwarf : Dwarf{}, halo != nullptr ? halo->dwarf : Dwarf{},
            stars != nullptr ? stars->count : 0, halo != nullptr ? halo->count : 0};
}

std::pair<double, Lengths> with_lengths(const nbody::Resolution& resolution) {
    const auto& eps2 = resolution.eps2;
    return {resolution.timestep, {std::sqrt(eps2[0]), std::sqrt(eps2[1]), std::sqrt(eps2[2])}};
}

std::pair<double, Lengths> progenitor_resolution(const Component* stars, const Component* halo) {
    return with_lengths(without_gil([&] { return resolution_of(progenitor_of(stars, halo)); }));
}

std::pair<double, Lengths> bodies_resolution(const nb::handle& given) {
    const std::vector<nbody::Body> bodies = checked_bodies(given);
    if (const auto found = without_gil([&] { return resolution_of(bodies); })) return with_lengths(*found);
    return {std::numeric_limits<double>::infinity(), {tracer_softening, tracer_softening, tracer_softening}};
}

nb::dict draw_progenitor(const Component* stars, const Component* halo, Lengths softening, std::uint32_t seed,
                         std::uint32_t draw, std::size_t index) {
    for (double& length : softening) length *= length;
    return to_columns(without_gil([&] {
        return draw_bodies(progenitor_of(stars, halo), softening, {seed, draw, index});
    }));
}

}  // namespace

void bind_progenitor(nb::module_& module) {
    nb::class_<Component>(module, "Component")
        .def(nb::init<const std::string&, const std::string&, double, std::size_t, Component::Members>());
    module.def("progenitor_resolution", progenitor_resolution, nb::arg("stars").none(),
               nb::arg("halo").none());
    module.def("bodies_resolution", bodies_resolution);
    module.def("draw_progenitor", draw_progenitor, nb::arg("stars").none(), nb::arg("halo").none(),
               nb::arg("softening"), nb::arg("seed"), nb::arg("draw"), nb::arg("index"));
    module.attr("MAX_BODIES") = nbody::max_bodies;
}

}  // namespace starstream::python
