// The external field as a workunit describes it.
#pragma once

#include <cstdint>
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

/// The present time of a first pass: the run's end, or the middle of its best-likelihood window.
[[nodiscard]] double first_present_time(const Context& context);

/// The present time of the pass after one that scored best after `best_step` steps.
[[nodiscard]] double calibrated_present_time(const Context& context, std::int64_t best_step);

}  // namespace starstream::nbody
