// ss_field_acceleration() turned inside out: each part in turn, over a block of points. A point meets
// the same operations in the same order, and each loop has one formula and no branch on the kind.
#include "nbody/potentials/field_loops.hpp"
#include "nbody/potentials/density.h"
#include "nbody/potentials/field.h"

namespace starstream::nbody::SS_SIMD {
namespace {

constexpr std::size_t block_size = 256;

template <ss_i64 Value>
struct Kind {
    static constexpr ss_i64 value = Value;
};

/// Calls `loop` with `kind` as a compile-time constant, unless it is no part at all.
template <ss_i64 Candidate = SS_PART_NONE + 1, typename Loop>
void with_kind(ss_i64 kind, const Loop& loop) {
    if constexpr (Candidate < SS_PART_KINDS) {
        if (kind == Candidate) {
            loop(Kind<Candidate>{});
        } else {
            with_kind<Candidate + 1>(kind, loop);
        }
    }
}

struct Sums {
    alignas(64) double x[block_size];
    alignas(64) double y[block_size];
    alignas(64) double z[block_size];
};

// The formulas hold copies of their constants, so that no store in a loop can alias them.
template <typename Formula>
void accumulate(FieldPoints points, Sums& __restrict sums, Formula formula) {
    for (std::size_t i = 0; i < points.count; ++i) {
        const SsVec3 sum =
            formula(ss_vec3(sums.x[i], sums.y[i], sums.z[i]), ss_vec3(points.x[i], points.y[i], points.z[i]));
        sums.x[i] = sum.x;
        sums.y[i] = sum.y;
        sums.z[i] = sum.z;
    }
}

template <typename Formula>
void accumulate(FieldPoints points, double* __restrict rho, Formula formula) {
    for (std::size_t i = 0; i < points.count; ++i)
        rho[i] += formula(ss_vec3(points.x[i], points.y[i], points.z[i]));
}

void add_disk(const SsDisk& disk, const SsFieldStep& step, const double* table, FieldPoints points,
              Sums& sums) {
    with_kind(disk.kind, [&]<typename Part>(Part) {
        accumulate(points, sums, [disk, step, table](SsVec3 sum, SsVec3 x) {
            return ss_add_disk(sum, Part::value, &disk, &step, table, x);
        });
    });
}

void sum_block(const SsField& field, const SsFieldStep& step, const double* table, FieldPoints points,
               Sums& sums) {
    for (std::size_t i = 0; i < points.count; ++i) sums.x[i] = sums.y[i] = sums.z[i] = 0;
    add_disk(field.disk, step, table, points, sums);
    add_disk(field.disk2, step, table, points, sums);
    with_kind(field.halo.kind, [&]<typename Part>(Part) {
        accumulate(points, sums, [halo = field.halo](SsVec3 sum, SsVec3 x) {
            return ss_add_halo(sum, Part::value, &halo, x);
        });
    });
    with_kind(field.bulge.kind, [&]<typename Part>(Part) {
        accumulate(points, sums, [bulge = field.bulge](SsVec3 sum, SsVec3 x) {
            return ss_add_bulge(sum, Part::value, &bulge, x);
        });
    });
    with_kind(field.lmc.kind, [&]<typename Part>(Part) {
        accumulate(points, sums, [lmc = field.lmc, centre = step.lmc](SsVec3 sum, SsVec3 x) {
            return ss_add_lmc(sum, Part::value, &lmc, ss_subtract(centre, x));
        });
    });
}

void add_to(double* __restrict total, const double* __restrict part, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) total[i] += part[i];
}

void add_disk_density(const SsDisk& disk, const SsFieldStep& step, FieldPoints points, double* rho) {
    with_kind(disk.kind, [&]<typename Part>(Part) {
        accumulate(points, rho,
                   [disk, step](SsVec3 x) { return ss_disk_density(Part::value, &disk, &step, x); });
    });
}

}  // namespace

void add_field(const SsField& field, const SsFieldStep& step, const double* table, FieldPoints points,
               double* ax, double* ay, double* az) {
    Sums sums;
    for (std::size_t first = 0; first < points.count; first += block_size) {
        const std::size_t count = points.count - first < block_size ? points.count - first : block_size;
        sum_block(field, step, table, {points.x + first, points.y + first, points.z + first, count}, sums);
        add_to(ax + first, sums.x, count);
        add_to(ay + first, sums.y, count);
        add_to(az + first, sums.z, count);
    }
}

void find_density(const SsField& field, const SsFieldStep& step, FieldPoints points, double* rho) {
    for (std::size_t i = 0; i < points.count; ++i) rho[i] = 0;
    add_disk_density(field.disk, step, points, rho);
    add_disk_density(field.disk2, step, points, rho);
    with_kind(field.halo.kind, [&]<typename Part>(Part) {
        accumulate(points, rho,
                   [halo = field.halo](SsVec3 x) { return ss_halo_density(Part::value, &halo, x); });
    });
    with_kind(field.bulge.kind, [&]<typename Part>(Part) {
        accumulate(points, rho,
                   [bulge = field.bulge](SsVec3 x) { return ss_bulge_density(Part::value, &bulge, x); });
    });
}

}  // namespace starstream::nbody::SS_SIMD
