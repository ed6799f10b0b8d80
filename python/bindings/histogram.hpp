#pragma once

#include "nbody/scoring/score.hpp"
#include "python/bindings/bindings.hpp"

namespace starstream::python {

/// The likelihood and a dict of its terms (minus the score's, as in the result tags), then the counts of
/// measured and of empty entries.
[[nodiscard]] nb::tuple to_likelihood(const nbody::Score& score);

}  // namespace starstream::python
