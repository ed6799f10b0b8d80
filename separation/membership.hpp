// Separation proper: each star is dealt to the background or a stream, by chance in proportion.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/random.hpp"
#include "separation/stripe.hpp"

namespace starstream::separation {

struct Membership {
    std::vector<int> labels;       ///< of each star: 0 is the background, and k is the kth stream
    std::vector<double> expected;  ///< each component's sum of probabilities
};

/// Takes one draw for each star, in order. `result` is the model's.
[[nodiscard]] Membership draw_membership(Stripe& stripe, const Model& model, const Result& result,
                                         Random& random);

/// A line for each star: its label, and its direction times (g - 11), with the stripe turned into the xy
/// plane.
[[nodiscard]] std::string format_members(const Stripe& stripe, const Membership& membership);

/// The summary that the original prints for each set.
[[nodiscard]] std::string format_summary(const Stripe& stripe, const Model& model, const Result& result,
                                         const Membership& membership);

}  // namespace starstream::separation
