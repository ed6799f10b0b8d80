// What a checkpoint stores of the external field, in order, for writing and for reading alike.
// `io` takes bool, double, integers, strings, enumerations, Vec3, and vectors and optionals of these.
#pragma once

#include <concepts>
#include <type_traits>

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

void members(auto& io, Is<Table> auto& table) {
    auto& grid = table.grid;
    io(grid.cells, grid.lmax, grid.mmax, grid.start, grid.per_unit, table.values);
}

void members(auto& io, Is<Spin> auto& spin) { io(spin.angle, spin.pattern_speed); }

void members(auto& io, Is<Part> auto& p) {
    io(p.kind, p.parameters, p.table, p.axes, p.origin, p.spin, p.path);
}

void members(auto& io, Is<Friction> auto& f) { io(f.mass, f.coulomb_log, f.least_impact); }
void members(auto& io, Is<Path> auto& path) { io(path.times, path.points, path.reflex, path.friction); }

void members(auto& io, Is<WorkunitLmc> auto& lmc) {
    auto& m = lmc.model;
    io(lmc.start, m.profile, m.mass, m.scale, m.cutoff, m.friction, m.coulomb_log, m.level, lmc.reach);
}

/// All but the function. What is read needs validate().
void members(auto& io, Is<ExternalField> auto& field) {
    io(field.parts, field.paths, field.lmc, field.from_workunit);
}

}  // namespace starstream::nbody
