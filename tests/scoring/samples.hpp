#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "common/maths.hpp"
#include "common/random.hpp"
#include "nbody/body.hpp"
#include "nbody/context.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody::samples {

/// A frame in which lambda is the Galactic longitude, and beta minus the latitude.
inline HistogramSettings galactic_grid(std::int64_t lambda_bins, std::int64_t beta_bins) {
    HistogramSettings settings;
    settings.phi = settings.theta = settings.psi = 0;
    settings.lambda_bins = lambda_bins;
    settings.beta_bins = beta_bins;
    return settings;
}

/// A light body at rest, placed in the frame of galactic_grid().
inline Body body_at(double lambda, double beta, double distance = 20) {
    const double l = maths::radians(lambda);
    const double b = maths::radians(-beta);
    const Vec3 direction = {std::cos(b) * std::cos(l), std::cos(b) * std::sin(l), std::sin(b)};
    return {.position = direction * distance - Vec3{Context().sun_distance, 0, 0}, .mass = 0.5};
}

/// Bodies on and around galactic_grid(); every fourth is dark.
inline std::vector<Body> stream(std::size_t count, std::uint32_t seed) {
    Random random(seed);
    const auto peaked = [&] { return random.open_open() + random.open_open() + random.open_open() - 1.5; };
    std::vector<Body> bodies;
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 place = {60 * peaked(), 20 * peaked(), 20 + peaked()};
        Body body = body_at(place.x, place.y, place.z);
        body.velocity = {100 + 9 * peaked(), 9 * peaked(), 9 * peaked()};
        body.type = plain_type(i % 4 == 3);
        body.id = static_cast<std::int32_t>(i + 1);
        bodies.push_back(body);
    }
    return bodies;
}

inline Context every_term() {
    Context context;
    context.use_velocity_dispersion = context.use_beta_mean = context.use_velocity_mean = true;
    context.use_distance = context.use_proper_motion = context.use_momentum = true;
    return context;
}

}  // namespace starstream::nbody::samples
