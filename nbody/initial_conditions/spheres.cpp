// A Plummer sphere. It takes its draws in the original's order, and gives its bodies.
#include "common/maths.hpp"
#include "nbody/initial_conditions/generators.hpp"
#include "nbody/initial_conditions/placement.hpp"

namespace starstream::nbody {
namespace {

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

}  // namespace starstream::nbody
