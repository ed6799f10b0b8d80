// The external field at any time. Its paths are functions of the time alone, whatever steps a run takes.
#pragma once

#include <array>
#include <vector>

#include "common/gauss_legendre.hpp"
#include "nbody/potentials/external_field.hpp"
#include "nbody/potentials/field.hpp"

namespace starstream::nbody {

/// The orbits are integrated together from today, as far as they are asked for, and then kept. So times may
/// be asked for in any order, by one thread at a time. A time that a path does not reach throws InputError.
class MovingField {
public:
    /// The field must be valid. A workunit's LMC is left to FieldSchedule.
    explicit MovingField(const ExternalField& external);

    [[nodiscard]] const Field& field() const { return field_; }

    /// At `time` Gyr from today.
    [[nodiscard]] Motion at(double time) const;

    /// Each path's position and velocity.
    [[nodiscard]] std::vector<PhasePoint> carriers(double time) const;

    /// What a body feels, the frame's acceleration included.
    [[nodiscard]] Vec3 acceleration(const Motion& motion, Vec3 x) const;

    /// The potential of that acceleration.
    [[nodiscard]] double potential(const Motion& motion, Vec3 x) const;

private:
    using State = std::vector<PhasePoint>;

    [[nodiscard]] std::vector<Vec3> positions(double time, const State& state) const;
    [[nodiscard]] Vec3 frame_acceleration(double time, const std::vector<Vec3>& positions) const;
    [[nodiscard]] double dispersion2(double time, Vec3 position) const;
    [[nodiscard]] State rates(double time, const State& state, const std::vector<double>& dispersions2) const;
    [[nodiscard]] State advanced(double time, const State& state, double step) const;

    Field field_;
    std::vector<Path> paths_;
    Field host_;                  ///< the parts that have no path
    std::vector<Field> carried_;  ///< those of each path
    std::vector<QuadratureNode> ray_rule_;
    mutable std::array<std::vector<State>, 2> legs_;  ///< at each step into the past, and into the future
};

}  // namespace starstream::nbody
