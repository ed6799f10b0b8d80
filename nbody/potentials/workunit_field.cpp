#include "nbody/potentials/workunit_field.hpp"

#include "nbody/potentials/lmc.hpp"
#include "nbody/potentials/workunit_parts.hpp"

namespace starstream::nbody {

ExternalField external_field(const WorkunitField& field, const Context& context) {
    const Potential galaxy = field.potential.value_or(Potential{});
    ExternalField external{
        .parts = parts_of(galaxy), .function = field.function, .from_workunit = field.potential || field.lmc};
    if (field.lmc) {
        external.lmc = {*field.lmc, lmc_model(context), friction_reach(galaxy.halo)};
        external.parts.push_back(lmc_part(external.lmc->model));
    }
    return external;
}

Vec3 acceleration(const Potential& potential, Vec3 x) {
    const Field field(parts_of(potential));
    return field.acceleration(field.motion(0), x);
}

}  // namespace starstream::nbody
