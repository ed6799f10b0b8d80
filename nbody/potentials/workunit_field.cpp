#include "nbody/potentials/workunit_field.hpp"

namespace starstream::nbody {

ExternalField external_field(const WorkunitField& field, const Context& context) {
    return {field.potential, field.function, field.lmc, lmc_model(context)};
}

double first_present_time(const Context& context) {
    if (!context.use_best_likelihood) return context.time_evolve;
    return context.time_evolve * (1 + context.best_likelihood_start) / 2;
}

double calibrated_present_time(const Context& context, std::int64_t best_step) {
    if (context.steps == 0) return 0;
    return static_cast<double>(best_step) / static_cast<double>(context.steps) * context.time_evolve;
}

}  // namespace starstream::nbody
