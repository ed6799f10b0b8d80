#include "nbody/scoring/scorer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "common/error.hpp"
#include "common/log.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/earth_mover.hpp"

namespace starstream::nbody {
namespace {

[[noreturn]] void refuse(const Histogram& histogram, std::string_view cause) {
    throw InputError(fmt::format("{}: {}", histogram.name, cause));
}

void warn(const Histogram& histogram, std::string_view text) {
    log::warning(fmt::format("{}: {}", histogram.name, text));
}

/// The layouts of under 9 columns predate the statistics, and count as having no value for them.
void check_columns(const Histogram& histogram, std::span<const Term> terms) {
    for (const Term term : terms) {
        const TermInfo& about = info(term);
        if (term == Term::momentum && !histogram.momentum)
            refuse(histogram, "the angular momentum term needs a line L = {x, y, z}");
        if (!about.statistic || histogram.has(*about.statistic)) continue;
        const std::string lack =
            fmt::format("its {} columns do not hold the {}", histogram.columns, about.description);
        if (histogram.columns >= 9) refuse(histogram, lack + ", which the score needs");
        warn(histogram, lack + ", so no bin has a value for it");
    }
}

void check_momentum(const Histogram& data) {
    const Vec3 error = data.momentum_error.value_or(Vec3{});
    if (!is_finite(data.momentum.value_or(Vec3{})) || !is_finite(error) ||
        std::min({error.x, error.y, error.z}) <= 0)
        refuse(data, "the angular momentum term needs a finite L and a positive LErr = {x, y, z}");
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

void check_same_grid(const Histogram& data, const Histogram& model, BinSize size) {
    if (data.lambda_bins != model.lambda_bins || data.beta_bins != model.beta_bins)
        refuse(data,
               fmt::format("it has lambdaBins = {} and betaBins = {}, but {} has {} and {}", data.lambda_bins,
                           data.beta_bins, model.name, model.lambda_bins, model.beta_bins));
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        const Bin& own = data.bins[k];
        const Bin& other = model.bins[k];
        if (std::abs(own.lambda - other.lambda) > size.lambda / 2 ||
            std::abs(own.beta - other.beta) > size.beta / 2)
            refuse(data,
                   fmt::format("row {} is centred on ({:g}, {:g}), over half a bin from ({:g}, {:g}) in {}",
                               k + 1, own.lambda, own.beta, other.lambda, other.beta, model.name));
    }
}

/// MilkyWay@home's, which takes the grid for a single row of bins; scores depend on that.
LambdaRange default_range(const Histogram& data) {
    const std::vector<Bin>& bins = data.bins;
    const double margin = bins.size() > 1 ? (bins[1].lambda - bins[0].lambda) / 2 : 0;
    const LambdaRange range = {bins[0].lambda - margin,
                               bins[static_cast<std::size_t>(data.lambda_bins - 1)].lambda + margin};
    if (data.beta_bins > 1 && bins.back().lambda > range.high)
        warn(data, fmt::format("with betaBins over 1 and no EMDRange, the shape term sees only lambda from "
                               "{:g} to {:g}",
                               range.low, range.high));
    return range;
}

std::vector<BinList> bins_of_ranges(const Histogram& data) {
    std::vector<BinList> lists;
    double covered = 0;
    for (const LambdaRange range : data.ranges.empty() ? std::vector{default_range(data)} : data.ranges) {
        BinList& bins = lists.emplace_back();
        for (std::size_t k = 0; k < data.bins.size(); ++k) {
            const Bin& bin = data.bins[k];
            if (bin.used && range.low <= bin.lambda && bin.lambda <= range.high) bins.push_back(k);
        }
        const std::string name = fmt::format("the EMDRange from {:g} to {:g}", range.low, range.high);
        if (bins.size() > max_transport_points)
            refuse(data, fmt::format("{} is over the limit of {} bins", name, max_transport_points));
        const double objects = whole_objects(data, bins);
        if (objects == 0) refuse(data, name + " holds no object");
        covered += objects;
    }
    if (covered > static_cast<double>(data.count))
        warn(data, fmt::format("the rounded counts in its ranges add up to {:.0f}, more than n = {}, which "
                               "makes the shape term 0 for every model",
                               covered, data.count));
    return lists;
}

}  // namespace

Scorer::Scorer(Histogram data, std::vector<Term> terms) : data_(std::move(data)), terms_(std::move(terms)) {
    terms_.insert(terms_.end(), {Term::shape, Term::mass});
    std::ranges::sort(terms_);
    terms_.erase(std::unique(terms_.begin(), terms_.end()), terms_.end());
    prepare();
}

Scorer::Scorer(Histogram data, const Context& context, const HistogramSettings& settings)
    : data_(std::move(data)), terms_(terms_of(context)), method_(settings.method) {
    const Histogram grid = empty_histogram(context, settings);
    check_same_grid(
        data_, grid,
        {(settings.lambda_end - settings.lambda_start) / static_cast<double>(settings.lambda_bins),
         (settings.beta_end - settings.beta_start) / static_cast<double>(settings.beta_bins)});
    if (!grid.ranges.empty()) data_.ranges = grid.ranges;
    if (settings.momentum) data_.momentum = settings.momentum;
    if (settings.momentum_error) data_.momentum_error = settings.momentum_error;
    prepare();
}

void Scorer::prepare() {
    if (data_.count <= 0) refuse(data_, "the data need a positive n");
    if (std::ranges::none_of(data_.bins, &Bin::used)) refuse(data_, "every row is marked as unused");
    check_columns(data_, terms_);
    if (terms_.back() == Term::momentum) check_momentum(data_);
    if (method_ == ShapeMethod::emd) {
        ranges_ = bins_of_ranges(data_);
    } else {
        log::warning(
            "every nbodyLikelihoodMethod but EMD normalises the model twice, and barely responds to it");
    }
}

double Scorer::term(Term term, const Histogram& model) const {
    if (const std::optional<Statistic> statistic = info(term).statistic) {
        double sum = 0;
        for (const BinTerm& bin : statistic_terms(data_, model, *statistic)) sum += bin.value;
        return sum;
    }
    if (term == Term::mass) return mass_term(data_, model);
    if (term == Term::momentum) return momentum_term(data_, model);
    return method_ == ShapeMethod::emd ? earth_mover_term(data_, model, ranges_)
                                       : binwise_shape_term(data_, model, method_);
}

Score Scorer::unscored(const Histogram& model) const {
    Score result;
    for (const Term each : terms_) {
        const std::optional<Statistic> statistic = info(each).statistic;
        if (!statistic) continue;
        for (const BinTerm& bin : statistic_terms(data_, model, *statistic)) {
            ++result.measured_entries;
            if (!bin.model.has_value()) ++result.empty_entries;
        }
    }
    return result;
}

Score Scorer::score(const Histogram& model) const {
    Score result = unscored(model);
    result.total = 0;
    for (const Term each : terms_) {
        result.terms.push_back({each, term(each, model)});
        result.total += result.terms.back().value;
    }
    return result;
}

Score Scorer::match(const Histogram& model) const {
    check_same_grid(data_, model, size_from_centres(data_));
    if (model.count == 0) return unscored(model);
    check_columns(model, terms_);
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
