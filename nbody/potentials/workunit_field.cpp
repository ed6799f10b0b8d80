#include "nbody/potentials/workunit_field.hpp"

namespace starstream::nbody {

ExternalField external_field(const WorkunitField& field, const Context& context) {
    return {field.potential, field.function, field.lmc, lmc_model(context)};
}

}  // namespace starstream::nbody
