// What a checkpoint stores of the external field, in order, for writing and for reading alike.
// `io` takes bool, double, integers, strings, enumerations, Vec3, and vectors and optionals of these.
#pragma once

#include <concepts>
#include <type_traits>

#include "nbody/potentials/orbits.hpp"
#include "nbody/potentials/workunit_field.hpp"

namespace starstream::nbody {

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

void members(auto& io, Is<PhasePoint> auto& p) { io(p.position, p.velocity); }
void members(auto& io, Is<LmcStart> auto& lmc) { io(lmc.position, lmc.velocity, lmc.shifts); }

void members(auto& io, Is<Disk> auto& d) {
    io(d.kind, d.mass, d.scale_length, d.scale_height, d.pattern_speed, d.start_angle);
}

void members(auto& io, Is<Potential> auto& p) {
    io(p.spherical.kind, p.spherical.mass, p.spherical.scale, p.disk, p.disk2);
    auto& h = p.halo;
    io(h.kind, h.vhalo, h.scale_length, h.flatten_x, h.flatten_y, h.flatten_z, h.triax_angle, h.c1, h.c2,
       h.c3, h.mass, h.gamma, h.lambda, h.rho0);
}

/// All but the function.
void members(auto& io, Is<WorkunitField> auto& field) { io(field.potential, field.lmc); }

/// All but the function.
void members(auto& io, Is<ExternalField> auto& field) {
    auto& m = field.lmc_model;
    io(field.potential, field.lmc, m.profile, m.mass, m.scale, m.cutoff, m.friction, m.coulomb_log, m.level);
}

}  // namespace starstream::nbody
