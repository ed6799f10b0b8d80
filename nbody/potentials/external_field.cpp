#include "nbody/potentials/external_field.hpp"

namespace starstream::nbody {

void validate(const ExternalField& field) {
    if (field.lmc) validate(field.lmc_model, "LMC");
}

std::optional<double> bar_pattern_speed(const ExternalField& field) {
    if (!field.potential || field.potential->disk2.kind != DiskKind::orbiting_bar) return std::nullopt;
    return field.potential->disk2.pattern_speed;
}

}  // namespace starstream::nbody
