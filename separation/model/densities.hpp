// A model in the form that the sums take.
#pragma once

#include <span>
#include <vector>

#include "separation/model/coordinates.hpp"
#include "separation/model/model.hpp"
#include "separation/model/star_terms.h"

namespace starstream::separation {

/// A stream no wider than this has the integral 0.
inline constexpr double least_sigma = 1e-4;

/// One density for each row of the table: halo, disk, quadratic term, streams. An absent one is SEP_NONE.
[[nodiscard]] std::vector<SepDensity> densities_of(const Model& model, const Options& options,
                                                   const StripeFrame& frame);

[[nodiscard]] bool same_bits(const SepDensity& a, const SepDensity& b);

/// The halo's coefficient in the background. The disk has the rest of 1.
[[nodiscard]] double halo_coefficient(const Model& model, const Options& options);

/// Each component's weight, the background's first, and their sum.
[[nodiscard]] std::vector<double> weights_of(const Model& model);
[[nodiscard]] double total_weight(const Model& model);

/// `integrals` has one for each component.
[[nodiscard]] SepMixture mixture_of(const Model& model, const Options& options,
                                    std::span<const double> integrals);

}  // namespace starstream::separation
