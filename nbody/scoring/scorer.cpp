#include "nbody/scoring/scorer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "common/log.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/grid.hpp"
#include "nbody/scoring/terms.hpp"

namespace starstream::nbody {
namespace {

/// From this level on, each range's distance is measured against its span.
constexpr Level first_level_by_span = 97;

/// The layouts of under 9 columns predate the statistics, and count as having no value for them.
void check_columns(const Histogram& histogram, std::span<const Term> terms) {
    for (const Term term : terms) {
        const TermInfo& about = info(term);
        if (term == Term::momentum && !histogram.momentum)
            histogram.refuse("the angular momentum term needs a line L = {x, y, z}");
        if (!about.statistic || histogram.has(*about.statistic)) continue;
        const std::string lack =
            fmt::format("its {} columns do not hold the {}", histogram.columns, about.description);
        if (histogram.columns >= 9) histogram.refuse(lack + ", which the score needs");
        log::warning(fmt::format("{}: {}, so no bin has a value for it", histogram.name, lack));
    }
}

/// `source` says where the line LErr is, or belongs.
void check_momentum_error(const Histogram& data, std::string_view source) {
    const Vec3 error = data.momentum_error.value_or(Vec3{});
    if (!(std::min({error.x, error.y, error.z}) > 0))
        data.refuse(
            fmt::format("the angular momentum term needs LErr = {{x, y, z}} {}, with each above 0", source));
}

/// The size of a bin, in degrees.
struct BinSize {
    double lambda = std::numeric_limits<double>::infinity();
    double beta = std::numeric_limits<double>::infinity();
};

/// A file does not tell the size of a lone bin.
BinSize size_from_centres(const Histogram& histogram) {
    const std::vector<Bin>& bins = histogram.bins;
    BinSize size;
    if (histogram.lambda_bins > 1)
        size.lambda = std::abs(bins[static_cast<std::size_t>(histogram.beta_bins)].lambda - bins[0].lambda);
    if (histogram.beta_bins > 1) size.beta = std::abs(bins[1].beta - bins[0].beta);
    return size;
}

/// An axis of no width still allows for the digits that a file drops.
bool apart(double centre, double other, double bin_size) {
    constexpr double rounding = 1e-6;
    return std::abs(centre - other) > (bin_size > 0 ? bin_size / 2 : rounding);
}

void check_same_grid(const Histogram& data, const Histogram& model, BinSize size) {
    if (data.lambda_bins != model.lambda_bins || data.beta_bins != model.beta_bins)
        data.refuse(fmt::format("it has lambdaBins = {} and betaBins = {}, but {} has {} and {}",
                                data.lambda_bins, data.beta_bins, model.name, model.lambda_bins,
                                model.beta_bins));
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        const Bin& own = data.bins[k];
        const Bin& other = model.bins[k];
        if (apart(own.lambda, other.lambda, size.lambda) || apart(own.beta, other.beta, size.beta))
            data.refuse(
                fmt::format("row {} is centred on ({:g}, {:g}), over half a bin from ({:g}, {:g}) in {}",
                            k + 1, own.lambda, own.beta, other.lambda, other.beta, model.name));
    }
}

/// A model's values mean something else if it was measured in another way.
void check_same_survey(const Histogram& data, const Histogram& model) {
    const auto about_track = [](const Histogram& each) {
        return each.survey && each.survey->track_degree > 0;
    };
    if (about_track(data) != about_track(model))
        data.refuse(
            fmt::format("its dispersions are about {}, but those of {} are not; make the model's "
                        "histogram in a run with these data",
                        about_track(data) ? "the stream's track" : "each bin's mean", model.name));
    if (data.survey && model.survey && data.survey != model.survey)
        data.refuse(fmt::format("its Sun, frame, limits or track's degree are not those of {}", model.name));
}

/// A range of one lambda leaves nothing to measure its distance against.
void check_spans(const Histogram& data, std::span<const BinRange> ranges) {
    for (const BinRange& range : ranges) {
        if (range.centres.low == range.centres.high)
            data.refuse(
                fmt::format("the shape term of a workunit for 1.97 needs each range to be over one bin wide, "
                            "but one has used rows only at lambda = {:g}; widen EMDRange or raise lambdaBins",
                            range.centres.low));
    }
}

/// Adds a statistic's entries to the score's counts, and returns its term.
double tally(std::span<const BinTerm> bins, Score& score) {
    double sum = 0;
    for (const BinTerm& bin : bins) {
        ++score.measured_entries;
        if (!bin.model.has_value()) ++score.empty_entries;
        sum += bin.value;
    }
    return sum;
}

}  // namespace

Scorer::Scorer(Histogram data, std::vector<Term> terms) : data_(std::move(data)), terms_(std::move(terms)) {
    terms_.insert(terms_.end(), {Term::shape, Term::mass});
    std::ranges::sort(terms_);
    terms_.erase(std::unique(terms_.begin(), terms_.end()), terms_.end());
    prepare();
}

Scorer::Scorer(Histogram data, const Observation& observation, const HistogramSettings& settings)
    : data_(std::move(data)), terms_(terms_of(observation)), method_(settings.method) {
    const Histogram grid = empty_histogram(observation, settings);
    const Grid axes(settings);
    check_same_survey(data_, grid);
    check_same_grid(data_, grid, {axes.lambda.bin_size(), axes.beta.bin_size()});
    if (!grid.ranges.empty()) data_.ranges = grid.ranges;
    if (settings.momentum) {
        data_.momentum = settings.momentum;
        data_.momentum_error = settings.momentum_error;
        if (observation.use_momentum)
            check_momentum_error(data_, "beside the L of the workunit's HistogramParams");
    }
    prepare();
    if (method_ != ShapeMethod::emd) return;
    check_transport_size(data_, grid, ranges_);
    if (observation.level >= first_level_by_span) {
        scale_ = DistanceScale::span_of_range;
        check_spans(data_, ranges_);
    }
}

void Scorer::prepare() {
    if (data_.count <= 0) data_.refuse("the data need a positive n");
    if (std::ranges::none_of(data_.bins, &Bin::used)) data_.refuse("every row is marked as unused");
    check_columns(data_, terms_);
    if (terms_.back() == Term::momentum) check_momentum_error(data_, "in the header");
    ranges_ = ranges_of(data_);
}

/// Any term that is no statistic's.
double Scorer::whole_term(Term term, const Histogram& model) const {
    if (term == Term::mass) return mass_term(data_, model, ranges_);
    if (term == Term::momentum) return momentum_term(data_, model);
    return method_ == ShapeMethod::emd ? earth_mover_term(data_, model, ranges_, scale_)
                                       : binwise_shape_term(data_, model, method_);
}

Score Scorer::unscored(const Histogram& model) const {
    Score result;
    for (const Term each : terms_) {
        if (const auto statistic = info(each).statistic)
            tally(statistic_terms(data_, model, *statistic), result);
    }
    return result;
}

Score Scorer::score(const Histogram& model) const {
    Score result = {0, {}};
    for (const Term each : terms_) {
        const std::optional<Statistic> statistic = info(each).statistic;
        const double value =
            statistic ? tally(statistic_terms(data_, model, *statistic), result) : whole_term(each, model);
        result.terms.push_back({each, value});
        result.total += value;
    }
    return result;
}

Score Scorer::match(const Histogram& model) const {
    check_same_survey(data_, model);
    check_same_grid(data_, model, size_from_centres(data_));
    if (model.count == 0) return unscored(model);
    check_columns(model, terms_);
    check_transport_size(data_, model, ranges_);
    Score result = score(model);
    return std::isinf(result.total) ? limited(std::move(result)) : result;
}

Score Scorer::score_simulation(const Histogram& model, std::size_t all_bodies) const {
    constexpr double least_share = 1e-4;
    if (method_ != ShapeMethod::emd ||
        static_cast<double>(model.count) >= least_share * static_cast<double>(all_bodies))
        return limited(score(model));
    Score result = unscored(model);
    for (const Term each : terms_) result.terms.push_back({each, each == Term::shape ? worst_score : 0});
    return result;
}

}  // namespace starstream::nbody
