#include "nbody/potentials/validation.hpp"

#include <numbers>

#include "common/log.hpp"
#include "common/maths.hpp"
#include "nbody/potentials/workunit_parts.hpp"

namespace starstream::nbody {
namespace {

/// The masses and lengths of a bulge or a disk are positive, and its other keys finite.
template <typename Slot>
void check_keys(const KeyChecks& check, const Slot& slot) {
    const auto [kind, form] = lua_entry(slot.kind);
    if (form == nullptr) return;
    for (std::size_t i = 0; i < form->keys.size(); ++i) {
        const char* key = form->keys[i];
        if (i < kind->parameters.size()) {
            check.positive(key, value_of(slot, key));
        } else {
            check.finite(key, value_of(slot, key));
        }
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

void validate(const Spherical& spherical) { check_keys({"spherical"}, spherical); }

Halo validated(Halo halo) {
    if (halo.kind == HaloKind::none || halo.kind == HaloKind::caustic) return halo;
    const KeyChecks check{"halo"};
    for (const auto& [key, value] : slot_members<Halo>()) {
        const bool derived = value == &Halo::c1 || value == &Halo::c2 || value == &Halo::c3;
        if (!derived) check.finite(key, halo.*value);
    }
    const LuaEntry entry = lua_entry(halo.kind);
    if (entry.kind->check != nullptr) entry.kind->check(check, part_in(halo, entry).parameters);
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
    KeyChecks{"disk"}.positive("mass", potential.disk.mass);  // even if it is `none`
    check_keys({"disk"}, potential.disk);
    check_keys({"disk2"}, potential.disk2);
    potential.halo = validated(potential.halo);
    if (potential.halo.kind == HaloKind::triaxial && !has_positive_density(potential.halo)) {
        log::warning("this triaxial halo may have a negative density in places");
    }
    return potential;
}

}  // namespace starstream::nbody
