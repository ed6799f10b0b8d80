#include "nbody/potentials/validation.hpp"

#include <numbers>

#include "common/log.hpp"
#include "common/maths.hpp"
#include "nbody/key_checks.hpp"

namespace starstream::nbody {
namespace {

void validate(const Disk& disk, std::string_view slot) {
    const KeyChecks check{slot};
    check.positive("mass", disk.mass);
    if (disk.kind == DiskKind::none) return;
    check.positive("scaleLength", disk.scale_length);
    if (disk.kind == DiskKind::orbiting_bar) {
        check.finite("patternSpeed", disk.pattern_speed);
        check.finite("startAngle", disk.start_angle);
    } else if (disk.kind != DiskKind::freeman && disk.kind != DiskKind::exponential) {
        check.positive("scaleHeight", disk.scale_height);
    }
}

/// A sufficient condition, and the one that the original warns by.
bool has_positive_density(const Halo& triaxial) {
    const double q1 = triaxial.flatten_x;
    const double q = triaxial.flatten_z;
    return q1 / std::sqrt(q1 * q1 + 1) <= q && q <= 1 + maths::pow(q1, -std::numbers::e) &&
           std::abs(triaxial.flatten_y - 1) <= 1e-6 && triaxial.triax_angle >= 0 &&
           triaxial.triax_angle <= 180;
}

}  // namespace

void validate(const Spherical& spherical) {
    if (spherical.kind == SphericalKind::none) return;
    const KeyChecks check{"spherical"};
    check.positive("mass", spherical.mass);
    check.positive("scale", spherical.scale);
}

Halo validated(Halo halo) {
    if (halo.kind == HaloKind::none || halo.kind == HaloKind::caustic) return halo;
    const KeyChecks check{"halo"};
    check.finite("vhalo", halo.vhalo);
    check.finite("scaleLength", halo.scale_length);
    check.finite("flattenX", halo.flatten_x);
    check.finite("flattenY", halo.flatten_y);
    check.finite("flattenZ", halo.flatten_z);
    check.finite("triaxAngle", halo.triax_angle);
    check.finite("mass", halo.mass);
    check.finite("gamma", halo.gamma);
    check.finite("lambda", halo.lambda);
    check.finite("rho0", halo.rho0);
    if (halo.kind == HaloKind::logarithmic) {
        check.require(halo.flatten_z >= 1 / std::numbers::sqrt2, "flattenZ",
                      "at least 1/sqrt(2), or the density is negative", halo.flatten_z);
    }
    if (halo.kind == HaloKind::triaxial) {
        const double cosine = maths::cos(maths::radians(halo.triax_angle));
        const double sine = maths::sin(maths::radians(halo.triax_angle));
        const double per_x2 = 1 / (halo.flatten_x * halo.flatten_x);
        const double per_y2 = 1 / (halo.flatten_y * halo.flatten_y);
        halo.c1 = cosine * cosine * per_x2 + sine * sine * per_y2;
        halo.c2 = cosine * cosine * per_y2 + sine * sine * per_x2;
        halo.c3 = 2 * sine * cosine * (per_x2 - per_y2);
    }
    return halo;
}

Potential validated(Potential potential) {
    validate(potential.spherical);
    if (potential.disk.kind == DiskKind::orbiting_bar) throw InputError("disk: a bar belongs in 'disk2'");
    validate(potential.disk, "disk");
    if (potential.disk2.kind != DiskKind::none) validate(potential.disk2, "disk2");
    potential.halo = validated(potential.halo);
    if (potential.halo.kind == HaloKind::triaxial && !has_positive_density(potential.halo)) {
        log::warning("this triaxial halo may have a negative density in places");
    }
    return potential;
}

}  // namespace starstream::nbody
