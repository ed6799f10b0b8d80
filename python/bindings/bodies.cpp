#include "python/bindings/bodies.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>

#include "common/text_input.hpp"
#include "nbody/body_rows.hpp"
#include "nbody/output/body_file_reader.hpp"
#include "python/bindings/interpreter.hpp"
#include "python/bindings/sky.hpp"

namespace starstream::python {
namespace {

using nbody::Body;

nb::tuple read_bodies(const std::filesystem::path& path, double sun_distance) {
    const nbody::StoredBodies stored = without_gil([&] {
        return nbody::parse_stored_bodies(read_file(path, nbody::max_body_file_bytes), path, sun_distance);
    });
    return nb::make_tuple(to_columns(stored.bodies),
                          stored.frame ? nb::object(to_fields(*stored.frame)) : nb::none());
}

}  // namespace

nb::dict to_columns(const std::vector<Body>& bodies) {
    nb::dict columns;
    columns["position"] = column(bodies, [](const Body& body) { return body.position; });
    columns["velocity"] = column(bodies, [](const Body& body) { return body.velocity; });
    columns["mass"] = column(bodies, [](const Body& body) { return body.mass; });
    columns["id"] = column(bodies, [](const Body& body) { return body.id; });
    columns["dark"] = column(bodies, [](const Body& body) -> std::uint8_t { return body.dark(); });
    columns["type"] = column(bodies, [](const Body& body) { return body.type; });
    return columns;
}

nb::dict to_fields(const nbody::ObserverFrame& frame) {
    const Vec3 v = frame.sun_velocity;
    nb::dict fields;
    fields["sun_distance"] = frame.sun_distance;
    fields["sun_velocity"] = nb::make_tuple(v.x, v.y, v.z);
    fields["stream_angles"] =
        frame.stream_angles ? nb::object(nb::tuple(nb::cast(*frame.stream_angles))) : nb::none();
    fields["left_handed"] = frame.left_handed;
    fields["sun_height"] = frame.sun_height;
    const std::optional<Vec3> centre = frame.galactic_centre;
    fields["galactic_centre"] =
        centre ? nb::object(nb::make_tuple(centre->x, centre->y, centre->z)) : nb::none();
    return fields;
}

void bind_bodies(nb::module_& module) {
    bind_sky(module);
    module.def("read_bodies", read_bodies);
    module.attr("DEFAULT_FRAME") = to_fields(nbody::observer_frame({}, nbody::HistogramSettings{}));
    module.attr("SOLAR_MASSES_PER_UNIT") = nbody::solar_masses_per_unit;
}

}  // namespace starstream::python
