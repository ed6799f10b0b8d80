// Telling a stream's stars from the field's, where a catalogue holds both.
#pragma once

#include <cstddef>
#include <span>

#include "nbody/scoring/track.hpp"

namespace starstream::nbody {

/// Multiplies the weight of each of a bin's stars by the probability that it is the stream's.
///
/// The field has `field_share` of the weight. It is even over the bin's `beta_width` degrees, and Gaussian
/// in each other quantity. The stream is Gaussian about its tracks. Expectation-maximisation fits both.
void weigh_by_membership(std::span<BinnedStar> stars, double field_share, double beta_width,
                         std::size_t degree);

}  // namespace starstream::nbody
