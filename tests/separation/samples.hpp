// Small stripes and seeded models for the tests.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "common/random.hpp"
#include "separation/model/coordinates.hpp"
#include "separation/stripe.hpp"
#include "tests/support/engines.hpp"

namespace starstream::separation {

inline const cl_util::Engine& quick_engine() {
    static const cl_util::Engine engine = {std::make_shared<ThreadPool>(2), best_simd(), nullptr, "the CPU"};
    return engine;
}

inline double uniform(Random& random, double low, double high) {
    return low + (high - low) * random.close_open();
}

/// Stripe 82 on a grid small enough for any back end.
inline Survey coarse_survey() { return {82, 120, {{{16, 22.5, 14}, {350, 400, 20}, {-1.25, 1.25, 4}}}}; }

inline Model one_stream_model() { return {{.f = 0.99, .q = 0.5}, {{-1, 390, 22, 0.86, 0.62, 4.7}}}; }

inline std::vector<Star> scattered_stars(const Survey& survey, int count) {
    Random random(5);
    const Area& area = survey.areas.front();
    const StripeFrame frame(survey.wedge);
    std::vector<Star> stars;
    for (int i = 0; i < count; ++i) {
        const StripeAngles angles = {uniform(random, area.mu.min, area.mu.max),
                                     uniform(random, area.nu.min, area.nu.max)};
        stars.push_back(
            star_at(frame.direction(angles), distance_at(uniform(random, area.r.min, area.r.max))));
    }
    return stars;
}

/// Anywhere in the server's search bounds.
inline Stream random_stream(Random& random, const Area& area) {
    return {uniform(random, -20, 20),     uniform(random, area.mu.min, area.mu.max),
            uniform(random, 2, 100),      uniform(random, -6.28, 6.28),
            uniform(random, -6.28, 6.28), uniform(random, 0.1, 25)};
}

inline Model random_model(Random& random, const Area& area, int streams) {
    Model model = {{.f = uniform(random, 0.8, 1), .q = uniform(random, 0.25, 1.75)}, {}};
    for (int k = 0; k < streams; ++k) model.streams.push_back(random_stream(random, area));
    return model;
}

inline std::vector<std::uint64_t> bits_of(const std::vector<double>& values) {
    std::vector<std::uint64_t> bits;
    for (const double value : values) bits.push_back(std::bit_cast<std::uint64_t>(value));
    return bits;
}

inline std::vector<std::uint64_t> bits_of(const Result& result) {
    std::vector<double> values = result.component_likelihoods;
    values.push_back(result.likelihood);
    values.insert(values.end(), result.integrals.begin(), result.integrals.end());
    for (const std::vector<double>& area : result.area_integrals)
        values.insert(values.end(), area.begin(), area.end());
    return bits_of(values);
}

}  // namespace starstream::separation
