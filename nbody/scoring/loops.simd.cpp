#include "nbody/scoring/loops.hpp"

namespace starstream::nbody::SS_SIMD {
namespace {

// The arrays here are plain, since the members of std::array have external linkage.

constexpr std::size_t block = 64;

/// One vector of each of a block of bodies, by component.
struct Columns {
    double x[block];
    double y[block];
    double z[block];

    /// Returns how many bodies there are from `first` on, up to a block.
    std::size_t gather(BodySelection selection, std::size_t first, SsVec3 Body::*member) {
        const std::size_t size = selection.count - first < block ? selection.count - first : block;
        for (std::size_t i = 0; i < size; ++i) {
            const SsVec3& v = selection.bodies[selection.indices[first + i]].*member;
            x[i] = v.x;
            y[i] = v.y;
            z[i] = v.z;
        }
        return size;
    }

    [[nodiscard]] SsVec3 operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }
};

/// The sum of term(x) over the values in the window. Value i goes to partial sum i mod 16, which
/// suits vectors of any width; that order is part of the result.
template <typename Term>
double sum_within(const double* values, std::size_t count, Window window, Term term) {
    constexpr std::size_t lanes = 16;
    double sums[lanes] = {};
    const auto add = [&](const double* some, std::size_t size) {
#pragma GCC unroll 4  // if it is unrolled whole, it is no longer vectorised
        for (std::size_t i = 0; i < size; ++i) {
            const double addend = term(some[i]);
            sums[i] += ss_abs(some[i] - window.centre) < window.half_width ? addend : 0.0;
        }
    };
    const std::size_t whole = count - count % lanes;
    for (std::size_t i = 0; i < whole; i += lanes) add(values + i, lanes);
    add(values + whole, count - whole);
    for (std::size_t half = lanes / 2; half > 0; half /= 2) {
        for (std::size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
    }
    return sums[0];
}

}  // namespace

void stream_positions(const Sun& sun, const Rotation& to_stream, BodySelection selection, double* lambda,
                      double* beta) {
    // Copies, which the compiler can see that no store changes.
    const Sun own_sun = sun;
    const Rotation frame = to_stream;
    Columns positions{};
    for (std::size_t first = 0; first < selection.count; first += block) {
        const std::size_t size = positions.gather(selection, first, &Body::position);
        for (std::size_t i = 0; i < size; ++i) {
            const SkyPosition sky = stream_position(own_sun, frame, positions[i]);
            lambda[first + i] = sky.longitude;
            beta[first + i] = sky.latitude;
        }
    }
}

void sky_motions(const Sun& sun, BodySelection selection, MotionColumns columns) {
    const Sun own_sun = sun;
    Columns positions{};
    Columns velocities{};
    for (std::size_t first = 0; first < selection.count; first += block) {
        positions.gather(selection, first, &Body::position);
        const std::size_t size = velocities.gather(selection, first, &Body::velocity);
        for (std::size_t i = 0; i < size; ++i) {
            const SkyMotion motion = sky_motion(own_sun, positions[i], velocities[i]);
            columns.distance[first + i] = motion.distance;
            columns.line_of_sight_velocity[first + i] = motion.line_of_sight_velocity;
            columns.proper_motion_dec[first + i] = motion.proper_motion_dec;
            columns.proper_motion_ra[first + i] = motion.proper_motion_ra;
        }
    }
}

Moments moments_within(const double* values, std::size_t count, Window window) {
    const double kept = sum_within(values, count, window, [](double) { return 1.0; });
    const double mean = sum_within(values, count, window, [](double x) { return x; }) / kept;
    return {kept, mean,
            sum_within(values, count, window, [mean](double x) { return (x - mean) * (x - mean); })};
}

}  // namespace starstream::nbody::SS_SIMD
