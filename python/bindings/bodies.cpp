#include "python/bindings/bodies.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>

#include "common/error.hpp"
#include "common/text_input.hpp"
#include "nbody/body_rows.hpp"
#include "nbody/output/body_file_reader.hpp"
#include "nbody/scoring/sky.hpp"
#include "python/bindings/interpreter.hpp"

namespace starstream::python {
namespace {

using nbody::Body;

nb::dict observe(const Triples& position, const Triples& velocity, double sun_distance,
                 std::array<double, 3> sun_velocity, std::array<double, 3> angles, bool left_handed) {
    if (position.shape(0) != velocity.shape(0)) throw InputError("each position needs one velocity");
    nbody::Context context;
    context.sun_distance = sun_distance;
    context.sun_velocity = {sun_velocity[0], sun_velocity[1], sun_velocity[2]};
    const nbody::Sun sun = sun_of(context);
    nbody::HistogramSettings settings;
    settings.phi = angles[0];
    settings.theta = angles[1];
    settings.psi = angles[2];
    const nbody::Rotation frame = stream_frame(settings, left_handed);

    constexpr std::array names = {"l",
                                  "b",
                                  "lambda_",
                                  "beta",
                                  "distance",
                                  "line_of_sight_velocity_gsr",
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
    return fields;
}

void bind_bodies(nb::module_& module) {
    module.def("observe", observe);
    module.def("read_bodies", read_bodies);
    module.attr("DEFAULT_FRAME") = to_fields(nbody::observer_frame({}, nbody::HistogramSettings{}));
    module.attr("SOLAR_MASSES_PER_UNIT") = nbody::solar_masses_per_unit;
}

}  // namespace starstream::python
