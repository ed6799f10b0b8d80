// The time step and the softenings that follow from a dwarf's components.
#include <algorithm>
#include <numbers>

#include "common/maths.hpp"
#include "nbody/initial_conditions/density.hpp"
#include "nbody/initial_conditions/scales.hpp"
#include "nbody/key_checks.hpp"

namespace starstream::nbody {
namespace {

constexpr KeyChecks softening_check{"calculateEps2Dwarf"};

/// A component and its bodies. A softening is the product of two lengths: the bodies' spacing, and the
/// distance within which one of them deflects another strongly.
class Population {
public:
    Population(const Dwarf& dwarf, double count, Level level)
        : density_(massive(dwarf), level), body_mass_(dwarf.mass / count) {}

    [[nodiscard]] double spacing(double r) const {
        return 2 * maths::cbrt(3 * body_mass_ / (4 * std::numbers::pi * density_.at(r).value));
    }
    [[nodiscard]] double spacing() const { return spacing(density_.dwarf().scale_length / 10); }

    [[nodiscard]] double strong_radius(double speed2) const { return 2 * body_mass_ / speed2; }

    /// With the circular speed at twice the typical radius. As in the original, the other component counts
    /// only within that radius itself.
    [[nodiscard]] double strong_radius(const Population* other) const {
        const double h = typical_radius();
        const double mass =
            density_.mass_within(2 * h) + (other != nullptr ? other->density_.mass_within(h) : 0);
        return strong_radius(mass / (2 * h));
    }

    [[nodiscard]] double lone_softening() const { return spacing() * strong_radius(nullptr); }

    [[nodiscard]] double typical_radius() const {
        const Dwarf& dwarf = density_.dwarf();
        if (dwarf.kind == DwarfKind::plummer) return 1.3 * dwarf.scale_length;
        if (dwarf.kind == DwarfKind::general_hernquist) return (1 + std::numbers::sqrt2) * dwarf.scale_length;
        if (dwarf.kind == DwarfKind::cored) return std::max(dwarf.scale_length, dwarf.r1);
        return density_.core_radius();
    }

private:
    static const Dwarf& massive(const Dwarf& dwarf) {
        validate(dwarf, softening_check.owner);
        softening_check.require(dwarf.mass > 0, "mass", "positive in a component that has bodies",
                                dwarf.mass);
        return dwarf;
    }

    Density density_;
    double body_mass_;
};

double whole_count(double bodies) {
    softening_check.require(bodies >= 1, "the body count", "at least 1", bodies);
    return std::trunc(bodies);
}

}  // namespace

double dwarf_timestep(const Dwarf& first, const Dwarf& second, Level level) {
    validate(first, "calculateTimestep");
    validate(second, "calculateTimestep");
    if (first.mass == 0 || second.mass == 0) {
        const Dwarf& other = first.mass == 0 ? second : first;
        if (other.kind == DwarfKind::plummer && other.mass > 0)
            return plummer_timestep(other.mass, other.scale_length);
        throw InputError(
            "calculateTimestep: a component may have a 'mass' of 0 only beside a Plummer sphere that has "
            "mass");
    }
    const auto step_for = [](const Density& own, const Density& other) {
        return plummer_timestep(own.dwarf().mass + other.mass_within(own.core_radius()), own.core_radius());
    };
    const Density one(first, level);
    const Density two(second, level);
    return std::min(step_for(one, two), step_for(two, one));
}

double dwarf_softening(const Dwarf& dwarf, double bodies, Level level) {
    const Population population(dwarf, whole_count(bodies), level);
    if (dwarf.kind != DwarfKind::plummer && dwarf.kind != DwarfKind::general_hernquist)
        return population.lone_softening();
    // The velocity dispersion at the typical radius.
    const double a = dwarf.scale_length;
    const double h = population.typical_radius();
    const double dispersion2 = dwarf.kind == DwarfKind::plummer ? dwarf.mass / (6 * std::sqrt(h * h + a * a))
                                                                : 0.0549502556924 * dwarf.mass / a;
    return population.spacing(1e-5) * population.strong_radius(dispersion2);
}

std::array<double, 3> dwarf_softenings(const Dwarf& stars, const Dwarf& halo, double star_count,
                                       double bodies, Level level) {
    const double all = whole_count(bodies);
    const double light = std::trunc(star_count);
    softening_check.require(star_count >= 0 && light <= all, "the star count", "from 0 to the body count",
                            star_count);
    if (light == 0 || light == all) {
        const double eps2 = Population(light == 0 ? halo : stars, all, level).lone_softening();
        return {eps2, eps2, eps2};
    }
    const Population one(stars, light, level);
    const Population two(halo, all - light, level);
    const double strong_one = one.strong_radius(&two);
    const double strong_two = two.strong_radius(&one);
    return {one.spacing() * strong_one,
            std::min(one.spacing(), two.spacing()) * std::max(strong_one, strong_two),
            two.spacing() * strong_two};
}

}  // namespace starstream::nbody
