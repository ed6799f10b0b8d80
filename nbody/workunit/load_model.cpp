#include "nbody/workunit/load_model.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/error_context.hpp"
#include "common/log.hpp"
#include "nbody/initial_conditions/virial.hpp"
#include "nbody/output/description.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/survey.hpp"

namespace starstream::nbody {

Model to_model(Workunit workunit) {
    const Context& context = workunit.context;
    return {.bodies = std::move(workunit.bodies),
            .dynamics = static_cast<const Dynamics&>(context),
            .field = external_field(workunit.field, context),
            .observation = static_cast<const Observation&>(context),
            .grid = {},
            .data = {},
            .output = static_cast<const OutputSettings&>(context),
            .provenance = {context.time_back, describe(workunit.field)}};
}

void add_histogram(Model& model, const WorkunitInputs& inputs) {
    const std::string& name = inputs.script.name;
    try {
        std::optional<HistogramSettings> grid = load_histogram_settings(inputs.script);
        if (inputs.data && inputs.data->survey) {
            log::note("The data record their Sun, frame and grid, and the model is measured with those");
            measure_like(*inputs.data, model.observation, grid ? *grid : grid.emplace());
        }
        if (!grid) throw InputError(fmt::format("{} has no function makeHistogram", name));
        with_context(name, [&] { return empty_histogram(model.observation, *grid); });
        model.grid = grid;
        model.data = inputs.data;
    } catch (const InputError& error) {
        if (inputs.needs_histogram || inputs.data) throw HistogramError(error.what());
        log::warning(fmt::format("{}; going on without a histogram or stream coordinates", error.what()));
    }
}

Model load_model(Workunit workunit, const WorkunitInputs& inputs) {
    Model model = to_model(std::move(workunit));
    report_virial_ratios(model.bodies, model.dynamics.softening);
    add_histogram(model, inputs);
    return model;
}

}  // namespace starstream::nbody
