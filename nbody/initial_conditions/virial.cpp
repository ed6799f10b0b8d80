#include "nbody/initial_conditions/virial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "common/log.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t exact_bodies = 512;
constexpr std::size_t sampled_bodies = std::size_t{1} << 16;
constexpr std::size_t most_pairs = exact_bodies * exact_bodies;

struct Point {
    Vec3 position;
    double mass;
    std::int32_t type;
};

/// The light or the dark bodies, about the centre of mass of all.
struct Population {
    double twice_kinetic = 0;
    std::vector<Point> points;  ///< all of them, or equal masses at even steps of the cumulative mass
};

Population gather(std::span<const Body> bodies, bool dark, const Body& centre) {
    Population population;
    double mass = 0;
    std::size_t count = 0;
    for (const Body& body : bodies) {
        if (body.dark() != dark || !(body.mass > 0)) continue;
        const Vec3 velocity = body.velocity - centre.velocity;
        population.twice_kinetic += body.mass * dot(velocity, velocity);
        mass += body.mass;
        ++count;
    }
    const double each = mass / sampled_bodies;
    double owed = each / 2;
    for (const Body& body : bodies) {
        if (body.dark() != dark || !(body.mass > 0)) continue;
        if (count <= exact_bodies) {
            population.points.push_back({body.position - centre.position, body.mass, body.type});
            continue;
        }
        owed += body.mass;
        while (owed >= each && population.points.size() < sampled_bodies) {
            population.points.push_back({body.position - centre.position, each, body.type});
            owed -= each;
        }
    }
    return population;
}

/// Over all ordered pairs, the sums of m m' d . d / s^3 and of -m m' x . d / s^3, where d = x' - x.
struct PairSums {
    double mutual = 0;
    double on_first = 0;
};

PairSums sum_pairs(const std::vector<Point>& first, const std::vector<Point>& second,
                   const Softening& softening) {
    const std::uint64_t all = std::uint64_t{first.size()} * second.size();
    const std::uint64_t pairs = std::min<std::uint64_t>(all, most_pairs);
    PairSums sums;
    for (std::uint64_t k = 0; k < pairs; ++k) {
        // Multiples of the golden ratio spread the sampled partners evenly.
        const std::uint64_t spread = (((k * 0x9e3779b97f4a7c15U) >> 32) * second.size()) >> 32;
        const Point& a = first[k * first.size() / pairs];
        const Point& b = second[pairs == all ? k % second.size() : spread];
        const Vec3 d = b.position - a.position;
        const double s2 = dot(d, d) + softening.between(a.type, b.type);
        if (!(s2 > 0)) continue;
        const double pull =
            a.mass * b.mass / (s2 * std::sqrt(s2)) * static_cast<double>(all) / static_cast<double>(pairs);
        sums.mutual += pull * dot(d, d);
        sums.on_first -= pull * dot(a.position, d);
    }
    return sums;
}

std::optional<double> ratio(double twice_kinetic, double binding) {
    if (!(binding > 0) || !std::isfinite(twice_kinetic / binding)) return std::nullopt;
    return twice_kinetic / binding;
}

}  // namespace

VirialRatios virial_ratios(std::span<const Body> bodies, const Softening& softening) {
    Body centre;
    for (const Body& body : bodies) {
        centre.position += body.mass * body.position;
        centre.velocity += body.mass * body.velocity;
        centre.mass += body.mass;
    }
    if (!(centre.mass > 0)) return {};
    centre.position = centre.position / centre.mass;
    centre.velocity = centre.velocity / centre.mass;

    const Population stars = gather(bodies, false, centre);
    const Population halo = gather(bodies, true, centre);
    const double among_stars = sum_pairs(stars.points, stars.points, softening).mutual / 2;
    const double among_halo = sum_pairs(halo.points, halo.points, softening).mutual / 2;
    const PairSums across = sum_pairs(stars.points, halo.points, softening);
    return {.all = ratio(stars.twice_kinetic + halo.twice_kinetic, among_stars + among_halo + across.mutual),
            .stars = ratio(stars.twice_kinetic, among_stars + across.on_first)};
}

void report_virial_ratios(std::span<const Body> bodies, const Softening& softening) {
    const VirialRatios ratios = virial_ratios(bodies, softening);
    if (!ratios.all) return;
    std::string message = fmt::format("Starting virial ratio 2T/|W|: {:.3g}", *ratios.all);
    if (ratios.stars && ratios.stars != ratios.all)
        message += fmt::format(" ({:.3g} for the stars)", *ratios.stars);
    log::note(message);
}

}  // namespace starstream::nbody
