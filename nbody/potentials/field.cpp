#include "nbody/potentials/field.hpp"

#include <numbers>

#include "common/maths.hpp"
#include "nbody/potentials/field.h"
#include "nbody/potentials/field_loops.hpp"
#include "nbody/potentials/lmc_model.hpp"

namespace starstream::nbody {
namespace {

/// The greatest value of [ln(1 + x) - x / (1 + x)] / x, which makes vhalo an NFW halo's top speed.
constexpr double nfw_peak = 0.2162165954;

/// The mass of `Halo.sphericalnfwerkal` is that within this many scale lengths.
constexpr double erkal_concentration = 15.3;

SsBulge bulge_constants(const Spherical& bulge) {
    if (bulge.kind == SphericalKind::none) return {};
    return {.kind = bulge.kind == SphericalKind::hernquist ? SS_PART_HERNQUIST : SS_PART_PLUMMER,
            .mass = bulge.mass,
            .a = bulge.scale,
            .a2 = bulge.scale * bulge.scale};
}

SsDisk disk_constants(const Disk& disk, const DiskTable::Grid& grid) {
    SsDisk constants{};
    constants.mass = disk.mass;
    constants.a = disk.scale_length;
    constants.b = disk.scale_height;
    constants.b2 = disk.scale_height * disk.scale_height;
    constants.table_start = grid.start;
    constants.cells = grid.cells;
    constants.per_unit = grid.per_unit;
    switch (disk.kind) {
        case DiskKind::none:
            break;
        case DiskKind::miyamoto_nagai:
            constants.kind = SS_PART_MIYAMOTO_NAGAI;
            break;
        case DiskKind::freeman:
            constants.kind = SS_PART_FREEMAN;
            break;
        case DiskKind::double_exponential:
            constants.kind = SS_PART_DOUBLE_EXPONENTIAL;
            break;
        case DiskKind::sech2_exponential:
            constants.kind = SS_PART_SECH2_EXPONENTIAL;
            break;
        case DiskKind::orbiting_bar:
            constants.kind = SS_PART_BAR;
            break;
        case DiskKind::exponential:
            constants.kind = SS_PART_EXPONENTIAL;
            break;
    }
    return constants;
}

SsHalo halo_constants(const Halo& halo) {
    const double a = halo.scale_length;
    SsHalo constants{};
    constants.strength = halo.mass;
    constants.a = a;
    constants.a2 = a * a;
    constants.edge = halo.lambda;
    switch (halo.kind) {
        case HaloKind::none:
            break;
        case HaloKind::logarithmic:
        case HaloKind::triaxial: {
            const bool triaxial = halo.kind == HaloKind::triaxial;
            constants.kind = triaxial ? SS_PART_TRIAXIAL : SS_PART_LOGARITHMIC;
            constants.strength = 2 * halo.vhalo * halo.vhalo;
            constants.xx = triaxial ? halo.c1 : 1;
            constants.yy = triaxial ? halo.c2 : 1;
            constants.xy = triaxial ? halo.c3 / 2 : 0;
            constants.zz = 1 / (halo.flatten_z * halo.flatten_z);
            break;
        }
        case HaloKind::nfw:
            constants.kind = SS_PART_NFW;
            constants.strength = halo.vhalo * halo.vhalo * a / nfw_peak;
            break;
        case HaloKind::nfw_mass:
            constants.kind = SS_PART_NFW;
            break;
        case HaloKind::nfw_erkal:
            constants.kind = SS_PART_NFW;
            constants.strength /=
                maths::log1p(erkal_concentration) - erkal_concentration / (1 + erkal_concentration);
            break;
        case HaloKind::hernquist:
            constants.kind = SS_PART_HERNQUIST;
            break;
        case HaloKind::plummer:
            constants.kind = SS_PART_PLUMMER;
            break;
        case HaloKind::wilkinson_evans:
            constants.kind = SS_PART_WILKINSON_EVANS;
            break;
        case HaloKind::allen_santillan:
            constants.kind = SS_PART_ALLEN_SANTILLAN;
            constants.shape = halo.gamma - 1;
            break;
        case HaloKind::ninkovic: {
            // Formed as in the density, which is then exactly 0 beyond the edge.
            const double s = halo.lambda / a;
            constants.kind = SS_PART_NINKOVIC;
            constants.strength = 4 * std::numbers::pi / 3 * halo.rho0 * a * a * a;
            constants.shape = 1 / (1 + s * s * s);
            break;
        }
        case HaloKind::caustic:
            constants.kind = SS_PART_CAUSTIC;
            break;
    }
    return constants;
}

}  // namespace

Field::Field(const Potential& potential) : table_(disk_table(potential)) {
    constants_.disk = disk_constants(potential.disk, table_->grids[0]);
    constants_.disk2 = disk_constants(potential.disk2, table_->grids[1]);
    constants_.halo = halo_constants(potential.halo);
    constants_.bulge = bulge_constants(potential.spherical);
}

Field::Field(const ExternalField& external) : Field(external.potential.value_or(Potential{})) {
    if (external.lmc) constants_.lmc = lmc_constants(external.lmc_model);
}

void Field::add(Simd simd, const SsFieldStep& step, const double* x, const double* y, const double* z,
                double* ax, double* ay, double* az, std::size_t count) const {
    SS_SIMD_SELECT(simd, add_field)(constants_, step, table().data(), {x, y, z, count}, ax, ay, az);
}

Vec3 Field::acceleration(const SsFieldStep& step, Vec3 x) const {
    return ss_field_acceleration(&constants_, &step, table().data(), x);
}

void Field::density(Simd simd, const SsFieldStep& step, const double* x, const double* y, const double* z,
                    double* rho, std::size_t count) const {
    SS_SIMD_SELECT(simd, find_density)(constants_, step, {x, y, z, count}, rho);
}

SsFieldStep galaxy_at(const Potential& potential, double time) {
    const Disk& bar = potential.disk2;
    if (bar.kind != DiskKind::orbiting_bar) return {.lmc = {}, .bar_cos = 1, .bar_sin = 0};
    const double angle = bar.start_angle - bar.pattern_speed * time;
    return {.lmc = {}, .bar_cos = maths::cos(angle), .bar_sin = maths::sin(angle)};
}

}  // namespace starstream::nbody
