#pragma once

#include <cstddef>
#include <vector>

#include "nbody/observation.hpp"
#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/histogram_settings.hpp"
#include "nbody/scoring/ranges.hpp"
#include "nbody/scoring/score.hpp"
#include "nbody/scoring/shape_terms.hpp"

namespace starstream::nbody {

/// Scores models against one data histogram. The constructors and match() throw InputError, naming
/// the histogram, for what cannot be scored.
class Scorer {
public:
    /// For matching histograms. The shape and mass terms are added to `terms` if they are not there.
    Scorer(Histogram data, std::vector<Term> terms);

    /// For a workunit's simulations. The settings' ranges and momentum override the data's.
    Scorer(Histogram data, const Observation& observation, const HistogramSettings& settings);

    [[nodiscard]] const Histogram& data() const { return data_; }

    /// The score of a histogram from a file. It may be NaN; that of an empty model is the worst score.
    [[nodiscard]] Score match(const Histogram& model) const;

    /// The limited() score of the workunit's histogram of `all_bodies` bodies, dark ones included.
    [[nodiscard]] Score score_simulation(const Histogram& model, std::size_t all_bodies) const;

private:
    void prepare();
    /// The worst score, with no terms but with the counts of entries.
    [[nodiscard]] Score unscored(const Histogram& model) const;
    [[nodiscard]] double whole_term(Term term, const Histogram& model) const;
    [[nodiscard]] Score score(const Histogram& model) const;

    Histogram data_;
    std::vector<Term> terms_;
    ShapeMethod method_ = ShapeMethod::emd;
    DistanceScale scale_ = DistanceScale::fifty_degrees;
    std::vector<BinRange> ranges_;
};

}  // namespace starstream::nbody
