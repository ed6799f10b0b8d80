// The histogram of a simulation.
#pragma once

#include <span>

#include "common/simd.hpp"
#include "common/thread_pool.hpp"
#include "nbody/body.hpp"
#include "nbody/observation.hpp"
#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// The grid's bins with nothing in them, in the layout that the observation asks for. Throws
/// InputError, naming the key, for faulty settings or too many clipping passes.
[[nodiscard]] Histogram empty_histogram(const Observation& observation, const HistogramSettings& settings);

/// Bins the light bodies. The result depends on neither the threads nor the SIMD level.
///
/// With `observation.use_momentum`, the histogram has the momentum of the bodies in the settings'
/// ranges, or else in `data_ranges`, or else anywhere on the grid. It has none if no body is left.
[[nodiscard]] Histogram make_histogram(std::span<const Body> bodies, const Observation& observation,
                                       const HistogramSettings& settings, ThreadPool& threads, Simd simd,
                                       std::span<const LambdaRange> data_ranges = {});

}  // namespace starstream::nbody
