#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace starstream::separation {

/// The likelihood of a model that has none, such as one with a stream that misses the stripe.
inline constexpr double no_likelihood = -999;

/// A list of components has the background first, then the streams.
struct Result {
    double likelihood = no_likelihood;          ///< the mean log10 likelihood of a star
    std::vector<double> component_likelihoods;  ///< of each component alone
    std::vector<double> integrals;              ///< over the stripe less its cuts
    /// [area][component], over the whole of each area: the stripe, then each cut.
    std::vector<std::vector<double>> area_integrals;

    /// The streams, counted from 0, whose integral the cuts reduce to under a millionth. It is then
    /// mostly rounding error, and so is the likelihood: a fit should reject the model.
    [[nodiscard]] std::vector<std::size_t> hidden_streams() const;
};

/// The lines that the server reads, for a bundle whose sets hold `set_size` numbers.
[[nodiscard]] std::string format_tags(std::span<const Result> results, std::size_t set_size);

/// As `%.*f` prints it, with one spelling of NaN.
[[nodiscard]] std::string format_fixed(double value, int decimals);

}  // namespace starstream::separation
