// The generators of one component. Both take their draws in the original's order, and give its bodies.
#include <numbers>

#include "common/log.hpp"
#include "common/maths.hpp"
#include "nbody/models/generators.hpp"
#include "nbody/models/placement.hpp"
#include "nbody/models/profile.hpp"

namespace starstream::nbody {
namespace {

/// The edges of the NFW generator's shells are multiples of this, in kpc.
constexpr double shell_unit = 1e-4;
constexpr std::int64_t farthest_shell = std::int64_t{1} << 50;

/// In scale radii, by inverting the enclosed mass.
double plummer_radius(Random& random) {
    while (true) {
        const double radius = 1 / std::sqrt(maths::pow(random.close_open(), -2.0 / 3.0) - 1);
        if (std::isfinite(radius)) return radius;
    }
}

/// As a fraction of the escape speed, by the rejection method of Aarseth, Henon & Wielen (1974).
double plummer_speed(Random& random) {
    while (true) {
        const double q = random.open_open();
        const double height = 0.1 * random.open_open();
        const double rest = 1 - q * q;
        if (height <= q * q * (rest * rest * rest) * std::sqrt(rest)) return q;
    }
}

/// The first index from `start` at which `reached` holds, and goes on holding; past farthest_shell if none.
template <typename Predicate>
std::int64_t first_reached(std::int64_t start, const Predicate& reached) {
    std::int64_t low = start - 1;
    std::int64_t high = start;
    while (high <= farthest_shell && !reached(high)) {
        low = high;
        high += high - start + 1;
    }
    while (high - low > 1) {
        const std::int64_t middle = low + (high - low) / 2;
        (reached(middle) ? high : low) = middle;
    }
    return high;
}

}  // namespace

std::vector<Body> plummer_sphere(const Placement& placement, double mass, double scale_radius,
                                 Random& random) {
    const KeyChecks check{"plummer"};
    validate(placement, check);
    check.not_negative("mass", mass);
    check.positive("scaleRadius", scale_radius);

    std::vector<Body> bodies(placement.count);
    std::int32_t id = 0;
    for (Body& body : bodies) {
        const double s = plummer_radius(random);
        body.position = placement.position + scale_radius * s * random_direction(random);
        const double speed =
            plummer_speed(random) * std::sqrt(2 * mass / scale_radius / std::sqrt(1 + s * s));
        body.velocity = placement.velocity + speed * random_direction(random);
        body.mass = mass / static_cast<double>(placement.count);
        body.id = ++id;
        body.type = plain_type(placement.dark);
    }
    return bodies;
}

std::vector<Body> nfw_shells(const Placement& placement, double mass, double rho0, double scale_radius,
                             Random& random) {
    const KeyChecks check{"nfw"};
    validate(placement, check);
    check.not_negative("mass", mass);
    check.positive("rho_0", rho0);
    check.positive("scaleRadius", scale_radius);
    log::warning(
        "predefinedModels.nfw builds shells that are neither an NFW halo nor in equilibrium; "
        "mixeddwarf with Dwarf.nfw builds one that is");

    // r^3 stands where an NFW halo has a^3: the original's fault, which its bodies depend on.
    const auto enclosed = [&](double r) {
        return 4 * std::numbers::pi * rho0 * r * r * r * nfw_mass_shape(r / scale_radius);
    };
    std::vector<Body> bodies(placement.count);
    std::int64_t inner = 0;
    double rank = 0;
    for (Body& body : bodies) {
        body.mass = mass / static_cast<double>(placement.count);
        body.type = plain_type(placement.dark);
        rank += 1;
        const std::int64_t outer = first_reached(inner, [&](std::int64_t edge) {
            return enclosed(static_cast<double>(edge) * shell_unit) >= (rank + 0.5) * body.mass;
        });
        check.require(outer <= farthest_shell, "rho_0", "large enough to hold the mass", rho0);
        const double r = shell_unit * (static_cast<double>(inner) +
                                       static_cast<double>(outer - inner) * random.close_open());
        body.position = placement.position + r * random_direction(random);
        body.velocity =
            placement.velocity + (r > 0 ? std::sqrt(enclosed(r) / r) : 0) * random_direction(random);
        inner = outer;
    }
    return bodies;
}

}  // namespace starstream::nbody
