// A list of parts, made ready: its constants for a kernel, and the same bits on the CPU.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/simd.hpp"
#include "nbody/potentials/field_loops.hpp"
#include "nbody/potentials/kind.hpp"

namespace starstream::nbody {

/// Where a field's parts are at one moment, in the layout of field.h.
using Motion = std::vector<double>;

/// Immutable, so any number of threads may share one. Its accelerations lack the frame's.
class Field {
public:
    explicit Field(std::span<const Part> parts);

    /// Those of the parts that are carried by this path, or by none.
    Field(std::span<const Part> parts, std::optional<std::uint64_t> path);

    /// The first argument of ss_field_acceleration().
    [[nodiscard]] std::vector<double> constants() const;

    /// The second, at `time` Gyr from today, with each path at its place in `carriers`.
    [[nodiscard]] Motion motion(double time, std::span<const Vec3> carriers = {},
                                Vec3 frame_acceleration = {}) const;

    /// Whether motion() depends on the time or on a path.
    [[nodiscard]] bool moves() const;

    /// Adds ss_field_acceleration() at each point to (ax, ay, az).
    void add(Simd simd, const Motion& motion, FieldPoints points, double* ax, double* ay, double* az) const;

    /// ss_field_acceleration() at one point.
    [[nodiscard]] Vec3 acceleration(const Motion& motion, Vec3 x) const;

    /// Writes the density at each point. Freeman's disk and the caustics have none.
    void density(Simd simd, const Motion& motion, FieldPoints points, double* rho) const;

    /// Phi, in kpc^2/Gyr^2.
    [[nodiscard]] double potential(const Motion& motion, Vec3 x) const;

private:
    struct Placement {
        Vec3 origin;
        std::optional<Spin> spin;
        std::optional<std::uint64_t> path;
    };

    void append(const Part& part);
    [[nodiscard]] FieldParts view(const Motion& motion) const;

    std::vector<SsPart> parts_;
    std::vector<const Kind*> kinds_;
    std::vector<std::shared_ptr<const Table>> tables_;
    std::vector<const double*> values_;  ///< of each table
    std::vector<Placement> placements_;  ///< of the parts that are not centred
};

}  // namespace starstream::nbody
