// The external field as a workunit describes it.
#pragma once

#include <functional>
#include <optional>

#include "nbody/context.hpp"
#include "nbody/potentials/external_field.hpp"
#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

/// At most one of the first two is set. The LMC's mass and shape are in the workunit's Context.
struct WorkunitField {
    std::optional<Potential> potential;
    std::function<Vec3(Vec3)> function;
    std::optional<LmcStart> lmc;  ///< set only if the context asks for the LMC
};

[[nodiscard]] ExternalField external_field(const WorkunitField& field, const Context& context);

/// Lua's `potential:acceleration(x)`, at the present day. The potential need not be validated.
[[nodiscard]] Vec3 acceleration(const Potential& potential, Vec3 x);

}  // namespace starstream::nbody
