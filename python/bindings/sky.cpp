#include "python/bindings/sky.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include "common/error.hpp"
#include "nbody/body.hpp"
#include "nbody/scoring/sky.hpp"
#include "python/bindings/interpreter.hpp"

namespace starstream::python {
namespace {

using Pair = std::array<double, 2>;
using Triple = std::array<double, 3>;

Vec3 to_vector(Triple t) { return {t[0], t[1], t[2]}; }

/// The same Sun, with lambda and beta in place of the right ascension and the declination.
nbody::Sun in_stream_axes(nbody::Sun sun, const nbody::Rotation& to_stream) {
    sun.to_equatorial = {to_stream.x, to_stream.y, -to_stream.z};  // beta grows towards -z
    return sun;
}

/// The fields of a `Sky`, by name.
nb::dict observe(const Triples& position, const Triples& velocity, const nb::handle& frame) {
    if (position.shape(0) != velocity.shape(0)) throw InputError("each position needs one velocity");
    const auto [observation, settings] = FrameSettings(frame);
    const nbody::Sun sun = sun_of(observation);
    const nbody::Rotation to_stream = stream_frame(observation, settings);
    const nbody::Sun along_stream = in_stream_axes(sun, to_stream);

    constexpr std::array names = {"l",
                                  "b",
                                  "ra",
                                  "dec",
                                  "lambda_",
                                  "beta",
                                  "distance",
                                  "line_of_sight_velocity_gsr",
                                  "radial_velocity",
                                  "proper_motion_ra",
                                  "proper_motion_dec",
                                  "proper_motion_phi1",
                                  "proper_motion_phi2"};
    std::vector<std::array<double, names.size()>> rows(position.shape(0));
    without_gil([&] {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const Vec3 x = row(position, i);
            const Vec3 offset = offset_from(sun, x);
            const auto [l, b] = galactic_position(sun, x);
            const auto [ra, dec] = nbody::direction_of(rotate(sun.to_equatorial, offset));
            const auto [lambda, beta] = stream_position(sun, to_stream, x);
            const auto [distance, gsr, pm_dec, pm_ra] = sky_motion(sun, x, row(velocity, i));
            const double heliocentric = gsr - solar_reflex(sun, offset / distance);
            const nbody::SkyMotion turned = sky_motion(along_stream, x, row(velocity, i));
            rows[i] = {l,
                       b,
                       ra,
                       dec,
                       lambda,
                       beta,
                       distance,
                       gsr,
                       heliocentric,
                       pm_ra,
                       pm_dec,
                       turned.proper_motion_ra,
                       turned.proper_motion_dec};
        }
    });
    nb::dict columns;
    for (std::size_t k = 0; k < names.size(); ++k)
        columns[names[k]] = column(rows, [k](const auto& each) { return each[k]; });
    return columns;
}

/// From rows of (ra, dec, distance) and of (pmra, pmdec, heliocentric velocity).
nb::tuple phase_space(const Triples& places, const Triples& motions, const nb::handle& frame) {
    if (places.shape(0) != motions.shape(0)) throw InputError("each position needs one velocity");
    const nbody::Sun sun = sun_of(FrameSettings(frame).observation);
    std::vector<nbody::Body> bodies(places.shape(0));
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const auto [ra, dec, distance] = row(places, i);
        const auto [pm_ra, pm_dec, radial_velocity] = row(motions, i);
        const auto [outward, east, north] = sky_basis(sun, {ra, dec});
        const double scale = distance / nbody::mas_per_year_in_radian_per_gyr;
        bodies[i].position = sun.position + outward * distance;
        bodies[i].velocity =
            sun.velocity + outward * radial_velocity + (east * pm_ra + north * pm_dec) * scale;
    }
    return nb::make_tuple(column(bodies, [](const nbody::Body& body) { return body.position; }),
                          column(bodies, [](const nbody::Body& body) { return body.velocity; }));
}

/// The right ascensions and declinations of places in the stream's frame.
nb::tuple from_stream(const Values& lambda, const Values& beta, const nb::handle& frame) {
    if (lambda.shape(0) != beta.shape(0)) throw InputError("each phi1 needs one phi2");
    const auto [observation, settings] = FrameSettings(frame);
    const nbody::Sun sun = sun_of(observation);
    const nbody::Sun along_stream = in_stream_axes(sun, stream_frame(observation, settings));
    std::vector<nbody::SkyPosition> places(lambda.shape(0));
    for (std::size_t i = 0; i < places.size(); ++i) {
        const Vec3 outward = sky_basis(along_stream, {lambda(i), beta(i)}).outward;
        places[i] = nbody::direction_of(rotate(sun.to_equatorial, outward));
    }
    return nb::make_tuple(column(places, [](nbody::SkyPosition place) { return place.longitude; }),
                          column(places, [](nbody::SkyPosition place) { return place.latitude; }));
}

Triple stream_angles(Pair pole, Pair origin, const nb::handle& frame) {
    return nbody::stream_angles(sun_of(FrameSettings(frame).observation), {pole[0], pole[1]},
                                {origin[0], origin[1]});
}

Triple sun_position(const nb::handle& frame) {
    const Vec3 x = sun_of(FrameSettings(frame).observation).position;
    return {x.x, x.y, x.z};
}

}  // namespace

FrameSettings::FrameSettings(const nb::handle& frame) {
    nbody::ObserverFrame own{.sun_distance = nb::cast<double>(frame.attr("sun_distance")),
                             .sun_velocity = to_vector(nb::cast<Triple>(frame.attr("sun_velocity"))),
                             .stream_angles = nb::cast<std::optional<Triple>>(frame.attr("stream_angles")),
                             .left_handed = nb::cast<bool>(frame.attr("left_handed")),
                             .sun_height = nb::cast<double>(frame.attr("sun_height"))};
    if (const auto centre = nb::cast<std::optional<Triple>>(frame.attr("galactic_centre")))
        own.galactic_centre = to_vector(*centre);
    set_frame(own, observation, settings);
}

void bind_sky(nb::module_& module) {
    module.def("observe", observe);
    module.def("phase_space", phase_space);
    module.def("from_stream", from_stream);
    module.def("stream_angles", stream_angles);
    module.def("sun_position", sun_position);
}

}  // namespace starstream::python
