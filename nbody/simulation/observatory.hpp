#pragma once

#include <optional>
#include <span>
#include <string>

#include "cl_util/engine.hpp"
#include "nbody/output/body_file.hpp"
#include "nbody/scoring/scorer.hpp"
#include "nbody/simulation/inputs.hpp"

namespace starstream::nbody {

/// Turns a workunit's bodies into histograms, scores and files.
class Observatory {
public:
    /// Calls `makeHistogram`. Throws HistogramError if what `inputs` ask for cannot be had.
    Observatory(const SimulationInputs& inputs, const Workunit& workunit);

    [[nodiscard]] const std::optional<HistogramSettings>& settings() const { return format_.settings; }
    [[nodiscard]] const BodyFileFormat& body_format() const { return format_; }
    [[nodiscard]] bool has_data() const { return scorer_.has_value(); }

    /// These throw HistogramError without settings, and without data.
    [[nodiscard]] Histogram histogram(std::span<const Body> bodies, const cl_util::Engine& engine) const;
    [[nodiscard]] Score score(const Histogram& histogram) const;

private:
    BodyFileFormat format_;
    std::size_t bodies_;
    std::optional<Scorer> scorer_;
};

}  // namespace starstream::nbody
