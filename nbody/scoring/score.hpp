// A score is not negative, and smaller is better. The likelihood is minus the score.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "nbody/observation.hpp"
#include "nbody/scoring/histogram.hpp"

namespace starstream::nbody {

inline constexpr double worst_score = 9999999.9;
inline constexpr double best_score = 1e-9;

/// In the order of the result tags, which is also that of their sum.
enum class Term {
    shape,
    mass,
    beta_dispersion,
    velocity_dispersion,
    beta_mean,
    velocity_mean,
    distance,
    proper_motion_dec,
    proper_motion_ra,
    momentum
};

struct TermInfo {
    Term term;
    std::string_view tag;  ///< what follows `search_likelihood_`
    std::string_view description;
    std::optional<Statistic> statistic;
};

inline constexpr std::array<TermInfo, 10> all_terms = {{
    {Term::shape, "EMD", "shape", {}},
    {Term::mass, "Mass", "mass", {}},
    {Term::beta_dispersion, "Beta", "beta dispersion", Statistic::beta_dispersion},
    {Term::velocity_dispersion, "Vel", "velocity dispersion", Statistic::velocity_dispersion},
    {Term::beta_mean, "BetaAvg", "mean beta", Statistic::beta_mean},
    {Term::velocity_mean, "VelAvg", "mean velocity", Statistic::velocity_mean},
    {Term::distance, "Dist", "mean distance", Statistic::distance},
    {Term::proper_motion_dec, "PM_dec", "proper motion in dec", Statistic::proper_motion_dec},
    {Term::proper_motion_ra, "PM_ra", "proper motion in RA", Statistic::proper_motion_ra},
    {Term::momentum, "Momentum", "angular momentum", {}},
}};

constexpr const TermInfo& info(Term term) { return all_terms[static_cast<std::size_t>(term)]; }

/// The terms that a workunit switches on, with shape and mass.
[[nodiscard]] std::vector<Term> terms_of(const Observation& observation);

struct TermValue {
    Term term;
    double value;

    bool operator==(const TermValue&) const = default;
};

struct Score {
    double total = worst_score;
    std::vector<TermValue> terms;  ///< in the order of Term

    /// The values that the data's used bins hold for the dispersions and means that are switched on.
    std::int64_t measured_entries = 0;
    /// Those for which the model has no value. Each costs a flat 12.5, which can be less than a bad value.
    std::int64_t empty_entries = 0;

    bool operator==(const Score&) const = default;
};

/// A simulation's score as a server expects it: the worst score in place of one that is undefined
/// (then with no terms) or beyond it, and the best in place of 0.
[[nodiscard]] Score limited(Score score);

}  // namespace starstream::nbody
