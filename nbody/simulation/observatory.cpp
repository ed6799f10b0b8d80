#include "nbody/simulation/observatory.hpp"

#include <fmt/core.h>

#include "common/log.hpp"
#include "nbody/scoring/binning.hpp"

namespace starstream::nbody {
namespace {

HistogramSettings checked_settings(const Script& script, const Context& context) {
    const std::optional<HistogramSettings> settings = load_histogram_settings(script);
    if (!settings) throw InputError(fmt::format("{} has no function makeHistogram", script.name));
    try {
        static_cast<void>(empty_histogram(context, *settings));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", script.name, error.what()));
    }
    return *settings;
}

}  // namespace

Observatory::Observatory(const SimulationInputs& inputs, const Workunit& workunit)
    : format_{workunit.context,
              {},
              workunit.field.potential.has_value(),
              inputs.script.under_boinc,
              inputs.body_columns},
      bodies_(workunit.bodies.size()) {
    try {
        const HistogramSettings settings = checked_settings(inputs.script, workunit.context);
        if (inputs.data) scorer_.emplace(*inputs.data, workunit.context, settings);
        format_.settings = settings;
    } catch (const InputError& error) {
        if (inputs.needs_histogram || inputs.data) throw HistogramError(error.what());
        log::warning(fmt::format("{}; going on without a histogram or stream coordinates", error.what()));
    }
}

Histogram Observatory::histogram(std::span<const Body> bodies, const cl_util::Engine& engine) const {
    if (!format_.settings) throw HistogramError("a histogram needs a workunit with a working makeHistogram");
    std::span<const LambdaRange> data_ranges;
    if (scorer_) data_ranges = scorer_->data().ranges;
    return make_histogram(bodies, format_.context, *format_.settings, *engine.threads, engine.simd,
                          data_ranges);
}

Score Observatory::score(const Histogram& histogram) const {
    if (!scorer_) throw HistogramError("a score needs a data histogram");
    return scorer_->score_simulation(histogram, bodies_);
}

}  // namespace starstream::nbody
