// The external field, for starstream.potential.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "common/maths.hpp"
#include "nbody/potentials/placement.hpp"
#include "nbody/potentials/poisson.hpp"
#include "python/bindings/bindings.hpp"
#include "python/bindings/interpreter.hpp"

namespace starstream::python {
namespace {

using nbody::ExternalField;
using nbody::MovingField;
using nbody::PhasePoint;

// The named tuples of starstream/potential/terms.py.
using Triple = std::array<double, 3>;
using TableTuple = std::tuple<std::int64_t, std::int64_t, std::int64_t, double, double, nb::bytes>;
using PartTuple = std::tuple<std::string, std::vector<double>, std::optional<TableTuple>, std::vector<Triple>,
                             Triple, std::optional<std::pair<double, double>>, std::optional<std::uint64_t>>;
using FrictionTuple = std::tuple<double, std::optional<double>, double>;
using PathTuple = std::tuple<std::vector<double>, std::vector<std::pair<Triple, Triple>>, bool,
                             std::optional<FrictionTuple>>;

Vec3 to_vector(const Triple& v) { return {v[0], v[1], v[2]}; }

nbody::Part to_part(const PartTuple& tuple) {
    const auto& [kind, parameters, table, axes, origin, spin, path] = tuple;
    nbody::Part part{.kind = kind, .parameters = parameters, .origin = to_vector(origin), .path = path};
    for (const Triple& axis : axes) part.axes.push_back(to_vector(axis));
    if (spin) part.spin = {spin->first, spin->second};
    if (table) {
        const auto& [cells, lmax, mmax, start, per_unit, bytes] = *table;
        std::vector<double> values(bytes.size() / sizeof(double));
        std::memcpy(values.data(), bytes.data(), values.size() * sizeof(double));
        part.table = {{cells, lmax, mmax, start, per_unit}, std::move(values), {}};
    }
    return part;
}

nbody::Path to_path(const PathTuple& tuple) {
    const auto& [times, points, reflex, friction] = tuple;
    nbody::Path path{times, {}, reflex};
    for (const auto& [position, velocity] : points)
        path.points.push_back({to_vector(position), to_vector(velocity)});
    if (friction) path.friction = {std::get<0>(*friction), std::get<1>(*friction), std::get<2>(*friction)};
    return path;
}

void construct(ExternalField* self, const std::vector<PartTuple>& parts,
               const std::vector<PathTuple>& paths) {
    ExternalField field;
    for (const PartTuple& part : parts) field.parts.push_back(to_part(part));
    for (const PathTuple& path : paths) field.paths.push_back(to_path(path));
    validate(field);
    new (self) ExternalField(std::move(field));
}

/// An array of value(field, motion, x) for each point x.
template <auto Value>
nb::object at_points(const ExternalField& external, const Triples& points, double time) {
    const auto values = without_gil([&] {
        const MovingField field(external);
        const nbody::Motion motion = field.at(time);
        std::vector<decltype(std::invoke(Value, field, motion, Vec3{}))> found(points.shape(0));
        for (std::size_t i = 0; i < found.size(); ++i)
            found[i] = std::invoke(Value, field, motion, row(points, i));
        return found;
    });
    return column(values, [](auto value) { return value; });
}

double density_at(const MovingField& field, const nbody::Motion& motion, Vec3 x) {
    static const Simd simd = best_simd();
    double density = 0;
    field.field().density(simd, motion, {&x.x, &x.y, &x.z, 1}, &density);
    return density;
}

nb::tuple to_arrays(const std::vector<PhasePoint>& points) {
    return nb::make_tuple(column(points, [](const PhasePoint& point) { return point.position; }),
                          column(points, [](const PhasePoint& point) { return point.velocity; }));
}

nb::tuple orbits(const ExternalField& external, const Triples& x, const Triples& v,
                 const std::vector<double>& times, double timestep) {
    return to_arrays(without_gil([&] {
        const MovingField field(external);
        std::vector<PhasePoint> points;
        for (std::size_t i = 0; i < x.shape(0); ++i) {
            const auto orbit = follow_orbit(field, {row(x, i), row(v, i)}, times, timestep, check_signals);
            points.insert(points.end(), orbit.begin(), orbit.end());
        }
        return points;
    }));
}

nb::tuple trajectory(const ExternalField& external, std::size_t path, const std::vector<double>& times) {
    return to_arrays(without_gil([&] {
        const MovingField field(external);
        std::vector<PhasePoint> points(times.size());
        for (std::size_t i = 0; i < times.size(); ++i) points[i] = field.carriers(times[i]).at(path);
        return points;
    }));
}

nb::tuple starts(const ExternalField& field, const Triples& x, const Triples& v, double timestep,
                 std::int64_t steps, double present_time) {
    return to_arrays(without_gil([&] {
        std::vector<PhasePoint> points(x.shape(0));
        for (std::size_t i = 0; i < points.size(); ++i)
            points[i] = rewind(field, timestep, present_time, steps, {row(x, i), row(v, i)}, check_signals);
        return points;
    }));
}

double least_timestep(const ExternalField& external, const Triples& x, const Triples& v, double from,
                      double to) {
    return without_gil([&] {
        const MovingField field(external);
        double least = std::numeric_limits<double>::infinity();
        for (std::size_t i = 0; i < x.shape(0); ++i)
            least =
                std::min(least, suggested_timestep(field, {row(x, i), row(v, i)}, from, to, check_signals));
        return least;
    });
}

/// `density` takes rows of points and gives an array. Without `mmax` the table is axisymmetric.
TableTuple expand(const nb::callable& density, double r_min, double r_max, int lmax,
                  std::optional<int> mmax) {
    const nbody::Density sample = [&](std::span<const Vec3> points) {
        using Values = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
        const auto values = nb::cast<Values>(density(column(points, [](Vec3 x) { return x; })));
        return std::vector<double>(values.data(), values.data() + values.size());
    };
    const nbody::RadialRange range = {r_min, r_max};
    const nbody::Table table =
        mmax ? multipole_table(sample, range, lmax, *mmax) : axisymmetric_table(sample, range, lmax);
    const SsGrid& grid = table.grid;
    return {grid.cells, grid.lmax,     grid.mmax,
            grid.start, grid.per_unit, nb::bytes(table.values.data(), table.values.size() * sizeof(double))};
}

nb::list part_kinds() {
    nb::list all;
    for (const nbody::Kind& kind : nbody::kinds()) {
        if (kind.summary == nullptr) continue;
        nb::list parameters;
        for (const nbody::Parameter& parameter : kind.parameters)
            parameters.append(nb::make_tuple(parameter.name, parameter.dimension, parameter.fallback));
        all.append(nb::make_tuple(kind.name, kind.summary, parameters));
    }
    return all;
}

}  // namespace

void bind_potential(nb::module_& module) {
    nb::class_<ExternalField>(module, "ExternalField")
        .def("__init__", construct)
        .def("acceleration", at_points<&MovingField::acceleration>)
        .def("potential", at_points<&MovingField::potential>)
        .def("density", at_points<density_at>)
        .def("orbits", orbits)
        .def("trajectory", trajectory)
        .def("rewind", starts)
        .def("suggested_timestep", least_timestep);
    module.def("part_kinds", part_kinds);
    module.def("expand_density", expand, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
    module.def("cos_sin", [](double degrees) {
        return std::pair(maths::cospi(degrees / 180), maths::sinpi(degrees / 180));
    });
}

}  // namespace starstream::python
