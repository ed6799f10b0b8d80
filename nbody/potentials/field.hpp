// The external field on the host: its constants for a kernel, and the same bits on the CPU.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "common/simd.hpp"
#include "nbody/potentials/disk_table.hpp"
#include "nbody/potentials/external_field.hpp"
#include "nbody/potentials/field_constants.h"

namespace starstream::nbody {

/// Immutable, so any number of threads may share one.
class Field {
public:
    /// The potential, if there is one, and the LMC's pull. A Lua function is the caller's to add.
    explicit Field(const ExternalField& external);

    /// The Galaxy alone.
    explicit Field(const Potential& potential);

    /// The first and third arguments of ss_field_acceleration(). The table is often empty.
    [[nodiscard]] const SsField& constants() const { return constants_; }
    [[nodiscard]] std::span<const double> table() const { return table_->values; }

    /// Adds ss_field_acceleration() at each of `count` points to (ax, ay, az).
    void add(Simd simd, const SsFieldStep& step, const double* x, const double* y, const double* z,
             double* ax, double* ay, double* az, std::size_t count) const;

    /// ss_field_acceleration() at one point.
    [[nodiscard]] Vec3 acceleration(const SsFieldStep& step, Vec3 x) const;

    /// Writes the Galaxy's density at each of `count` points. The thin disk and the caustics have none.
    void density(Simd simd, const SsFieldStep& step, const double* x, const double* y, const double* z,
                 double* rho, std::size_t count) const;

private:
    SsField constants_{};
    std::shared_ptr<const DiskTable> table_;
};

/// The bar's angle at `time`, in Gyr from the present day, with the LMC left at the origin.
[[nodiscard]] SsFieldStep galaxy_at(const Potential& potential, double time);

}  // namespace starstream::nbody
