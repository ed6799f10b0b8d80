// ss_field_acceleration() turned inside out: each part in turn, over a block of points. A point meets
// the same operations in the same order, and each loop has one formula and no branch on the kind.
#include "nbody/potentials/field_loops.hpp"
#include "nbody/potentials/field.h"

namespace starstream::nbody::SS_SIMD {
namespace {

constexpr std::size_t block_size = 256;

struct Block {
    alignas(64) double x[block_size];
    alignas(64) double y[block_size];
    alignas(64) double z[block_size];

    [[nodiscard]] SsVec3 get(std::size_t i) const { return ss_vec3(x[i], y[i], z[i]); }
    void set(std::size_t i, SsVec3 v) {
        x[i] = v.x;
        y[i] = v.y;
        z[i] = v.z;
    }
    // Inlined, GCC knows the bound and makes this a slow string instruction.
    [[gnu::noinline]] void clear(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) x[i] = y[i] = z[i] = 0;
    }
};

SsVec3 point(FieldPoints points, std::size_t i) { return ss_vec3(points.x[i], points.y[i], points.z[i]); }

FieldPoints block_from(FieldPoints points, std::size_t first) {
    const std::size_t left = points.count - first;
    return {points.x + first, points.y + first, points.z + first, left < block_size ? left : block_size};
}

// Each loop has its own copy of the constants, so that no store in it can alias them.
template <typename Formula>
[[gnu::noinline]] void accumulate(const SsPart& shared, FieldPoints points, SsVec3 centre,
                                  Block& __restrict sums, Formula add) {
    const SsPart part = shared;
    if (part.placement == SS_SHIFTED) {
        for (std::size_t i = 0; i < points.count; ++i)
            sums.set(i, add(sums.get(i), &part, ss_subtract(point(points, i), centre)));
    } else {
        for (std::size_t i = 0; i < points.count; ++i) sums.set(i, add(sums.get(i), &part, point(points, i)));
    }
}

template <typename Formula>
[[gnu::noinline]] void accumulate(const SsPart& shared, FieldPoints points, double* __restrict rho,
                                  Formula density) {
    const SsPart part = shared;
    for (std::size_t i = 0; i < points.count; ++i) rho[i] += density(&part, point(points, i));
}

void add_formula(const SsPart& part, const double* table, FieldPoints points, SsVec3 centre, Block& sums) {
#define SS_CASE(name, ...)                                                                     \
    case ss_formula_##name:                                                                    \
        return accumulate(part, points, centre, sums, [=](SsVec3 sum, SsPartRef p, SsVec3 x) { \
            return ss_add_##name(sum, __VA_ARGS__);                                            \
        });
#define SS_CLOSED(name) SS_CASE(name, p, x)
#define SS_TABULATED(name) SS_CASE(name, p, table, x)
    switch (static_cast<SsFormula>(part.formula)) { SS_FORMULAS(SS_CLOSED, SS_TABULATED) }
#undef SS_CASE
}

void add_density(const SsPart& part, const double* table, FieldPoints points, double* rho) {
#define SS_CASE(name, ...)                   \
    case ss_formula_##name:                  \
        return accumulate(part, points, rho, \
                          [=](SsPartRef p, SsVec3 x) { return ss_##name##_density(__VA_ARGS__); });
    switch (static_cast<SsFormula>(part.formula)) { SS_FORMULAS(SS_CLOSED, SS_TABULATED) }
}

/// Calls loop(copy), where the compiler knows the copy's placement and so can vectorise.
template <typename Loop>
void with_placement(const SsPart& part, Loop loop) {
    SsPart copy = part;
    if (part.placement == SS_TURNED) {
        copy.placement = SS_TURNED;
        loop(copy);
    } else {
        loop(copy);
    }
}

FieldPoints into_part(const SsPart& part, SsPose pose, FieldPoints points, Block& __restrict own) {
    with_placement(part, [&](const SsPart& known) {
        for (std::size_t i = 0; i < points.count; ++i)
            own.set(i, ss_into_part(&known, pose, point(points, i)));
    });
    return {own.x, own.y, own.z, points.count};
}

void add_part(const SsPart& part, const double* table, SsPose pose, FieldPoints points,
              Block& __restrict sums) {
    if (part.placement < SS_TURNED) return add_formula(part, table, points, pose.centre, sums);
    Block own;
    Block found;
    found.clear(points.count);
    add_formula(part, table, into_part(part, pose, points, own), {}, found);
    with_placement(part, [&](const SsPart& known) {
        for (std::size_t i = 0; i < points.count; ++i)
            sums.set(i, ss_add(sums.get(i), ss_out_of_part(&known, pose, found.get(i))));
    });
}

void add_to(double* __restrict total, const double* __restrict part, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) total[i] += part[i];
}

}  // namespace

void add_field(const FieldParts& field, FieldPoints points, double* ax, double* ay, double* az) {
    Block sums;
    for (std::size_t first = 0; first < points.count; first += block_size) {
        const FieldPoints block = block_from(points, first);
        sums.clear(block.count);
        for (std::size_t k = 0; k < field.count; ++k)
            add_part(field.parts[k], field.tables[k], ss_pose(&field.parts[k], field.motion), block, sums);
        add_to(ax + first, sums.x, block.count);
        add_to(ay + first, sums.y, block.count);
        add_to(az + first, sums.z, block.count);
    }
}

void find_density(const FieldParts& field, FieldPoints points, double* rho) {
    for (std::size_t i = 0; i < points.count; ++i) rho[i] = 0;
    Block own;
    for (std::size_t first = 0; first < points.count; first += block_size) {
        for (std::size_t k = 0; k < field.count; ++k) {
            const SsPart& part = field.parts[k];
            FieldPoints block = block_from(points, first);
            if (part.placement != SS_CENTRED)
                block = into_part(part, ss_pose(&part, field.motion), block, own);
            add_density(part, field.tables[k], block, rho + first);
        }
    }
}

SsVec3 field_at(const FieldParts& field, SsVec3 x) {
    SsVec3 sum = {0, 0, 0};
    for (std::size_t k = 0; k < field.count; ++k)
        sum = ss_add_part(sum, &field.parts[k], field.tables[k], field.motion, x);
    return sum;
}

}  // namespace starstream::nbody::SS_SIMD
