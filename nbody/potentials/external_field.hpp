#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/vec3.hpp"
#include "nbody/potentials/lmc_model.hpp"
#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

/// What a reverse orbit with the LMC leaves for the run.
struct LmcStart {
    Vec3 position{};
    Vec3 velocity{};
    std::vector<Vec3> shifts;  ///< the frame's acceleration at each step, kpc/Gyr^2
};

/// All that acts on the bodies besides their own gravity. At most one of the first two is set.
struct ExternalField {
    std::optional<Potential> potential;
    std::function<Vec3(Vec3)> function;  ///< a Lua function: call it from one thread, in body order
    std::optional<LmcStart> lmc;
    LmcModel lmc_model;

    [[nodiscard]] bool needs_cpu() const { return static_cast<bool>(function); }
    [[nodiscard]] bool has_galaxy() const { return potential.has_value(); }
};

/// Throws an InputError that names the part and its parameter.
void validate(const ExternalField& field);

/// In rad/Gyr, of the first part that turns, if any does.
[[nodiscard]] std::optional<double> bar_pattern_speed(const ExternalField& field);

}  // namespace starstream::nbody
