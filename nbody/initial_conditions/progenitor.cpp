#include "nbody/initial_conditions/progenitor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/maths.hpp"
#include "nbody/initial_conditions/density.hpp"
#include "nbody/initial_conditions/generators.hpp"
#include "nbody/initial_conditions/scales.hpp"

namespace starstream::nbody {
namespace {

/// The bodies around which the density is measured, and the fewest neighbours that measure it.
constexpr std::size_t density_samples = 64;
constexpr std::size_t least_neighbours = 16;

/// Given bodies were most likely set up for unsoftened gravity, so they are softened by no more than this
/// many scale radii. The rule for a dwarf would blur a binary altogether.
constexpr double most_softening = 0.02;

/// An NFW profile's mass diverges, so it ends as in Kazantzidis, Magorrian & Moore (2004).
Dwarf with_cutoff(Dwarf dwarf) {
    if ((dwarf.kind == DwarfKind::nfw || dwarf.kind == DwarfKind::cored) && dwarf.rcut == 0)
        dwarf.rcut = std::max(r200(dwarf), dwarf.r1);
    return dwarf;
}

DwarfModel model_of(const Progenitor& progenitor) {
    constexpr Dwarf absent{.scale_length = 1};
    return {.stars = progenitor.star_count > 0 ? with_cutoff(progenitor.stars) : absent,
            .halo = progenitor.dark_count > 0 ? with_cutoff(progenitor.halo) : absent,
            .star_count = progenitor.star_count,
            .options = {.whole_mass = true, .king_in_halo = true},
            .level = newest_level};
}

/// The radius that holds a hundredth of the component's mass, from below and to 1%.
double inner_radius(const Density& density) {
    double radius = std::max(density.default_bound(0), density.dwarf().rcut);
    const double wanted = density.mass_within(radius) / 100;
    while (density.mass_within(radius / 2) > wanted) radius /= 2;
    while (density.mass_within(radius) > wanted) radius *= 0.99;
    return radius;
}

/// The mean density, times 4 pi / 3, of the ball around `centre` that holds so many other bodies.
double density_around(Vec3 centre, std::span<const Body> bodies, std::size_t neighbours) {
    const auto distance2 = [centre](const Body& body) {
        const Vec3 offset = body.position - centre;
        return dot(offset, offset);
    };
    std::vector<double> distances2(bodies.size());
    std::ranges::transform(bodies, distances2.begin(), distance2);
    const auto last = distances2.begin() + static_cast<std::ptrdiff_t>(neighbours);
    std::ranges::nth_element(distances2, last);
    const double radius2 = *last;
    double mass = 0;
    for (const Body& body : bodies) mass += distance2(body) <= radius2 ? body.mass : 0;
    return radius2 > 0 ? mass / (radius2 * std::sqrt(radius2)) : 0;
}

/// A stream of its own for each progenitor, which does not depend on how many bodies the others draw.
Random stream_of(const DrawKey& key) {
    Random seeds(key.seed, key.draw);
    const auto next = [&seeds] { return static_cast<std::uint32_t>(0x1p32 * seeds.close_open()); };
    for (std::size_t i = 0; i < 2 * key.index; ++i) next();
    const std::uint32_t first = next();
    return Random(first, next());
}

}  // namespace

Resolution resolution_of(const Progenitor& progenitor) {
    const DwarfModel model = model_of(progenitor);
    const auto stars = static_cast<double>(progenitor.star_count);
    const auto all = static_cast<double>(progenitor.star_count + progenitor.dark_count);
    std::vector<Density> components;
    if (progenitor.star_count > 0) components.emplace_back(model.stars, model.level);
    if (progenitor.dark_count > 0) components.emplace_back(model.halo, model.level);

    Resolution resolution = {.timestep = std::numeric_limits<double>::infinity()};
    std::vector<double> most_eps2;
    for (const Density& component : components) {
        const double radius = inner_radius(component);
        double mass = 0;
        for (const Density& each : components) mass += each.mass_within(radius);
        resolution.timestep = std::min(resolution.timestep, plummer_timestep(mass, radius));
        most_eps2.push_back(radius * radius);
    }

    // The workunits' rule reads the density at a tenth of the scale length, which may be beyond a cutoff.
    std::array<double, 3>& eps2 = resolution.eps2;
    if (components.size() == 2) {
        eps2 = dwarf_softenings(model.stars, model.halo, stars, all, model.level);
        eps2 = {std::min(eps2[0], most_eps2[0]), std::min(eps2[1], std::ranges::max(most_eps2)),
                std::min(eps2[2], most_eps2[1])};
    } else {
        eps2.fill(std::min(dwarf_softening(components.at(0).dwarf(), all, model.level), most_eps2.at(0)));
    }
    return resolution;
}

std::optional<Resolution> resolution_of(std::span<const Body> bodies) {
    if (bodies.size() < 2) return std::nullopt;
    const std::size_t neighbours =
        std::min(std::max(bodies.size() / 100, least_neighbours), bodies.size() - 1);
    const Body& heaviest = *std::ranges::max_element(bodies, {}, &Body::mass);
    double density = density_around(heaviest.position, bodies, neighbours);
    const std::size_t samples = std::min(density_samples, bodies.size());
    for (std::size_t i = 0; i < samples; ++i) {
        const Vec3 centre = bodies[i * bodies.size() / samples].position;
        density = std::max(density, density_around(centre, bodies, neighbours));
    }
    if (!(density > 0) || !std::isfinite(density)) return std::nullopt;

    Dwarf sphere;
    for (const Body& body : bodies) sphere.mass += body.mass;
    sphere.scale_length = maths::cbrt(sphere.mass / density);
    Resolution resolution =
        resolution_of(Progenitor{.stars = sphere, .halo = {}, .star_count = bodies.size()});
    const double most = most_softening * sphere.scale_length;
    resolution.eps2.fill(std::min(resolution.eps2[0], most * most));
    return resolution;
}

std::vector<Body> draw_bodies(const Progenitor& progenitor, const std::array<double, 3>& eps2,
                              const DrawKey& key) {
    DwarfModel model = model_of(progenitor);
    model.softening = Softening{{eps2.begin(), eps2.end()}};
    Random random = stream_of(key);
    return named_dwarf("Progenitor", {"stars", "halo"},
                       {.count = progenitor.star_count + progenitor.dark_count}, model, random, nullptr);
}

}  // namespace starstream::nbody
