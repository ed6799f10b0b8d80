#include "separation/stripe.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "common/error.hpp"
#include "common/floating_point.hpp"
#include "common/nan.hpp"
#include "separation/model/densities.hpp"
#include "separation/quadrature/integrator.hpp"

namespace starstream::separation {
namespace {

/// Below this a stream's integral has lost terms to underflow, and the likelihood means nothing.
constexpr double least_integral = 1e-290;

/// The densities, without the streams whose integral is 0 by definition.
std::vector<SepDensity> integrands(const Model& model, std::vector<SepDensity> densities) {
    for (std::size_t k = 0; k < model.streams.size(); ++k) {
        if (std::abs(model.streams[k].sigma) <= least_sigma) densities[SEP_FIRST_STREAM_ROW + k] = {};
    }
    return densities;
}

}  // namespace

struct Stripe::State {
    State(Survey survey_in, std::vector<Star> stars_in, Options options_in, cl_util::Engine engine_in)
        : survey(std::move(survey_in)),
          stars(std::move(stars_in)),
          options(options_in),
          engine(std::move(engine_in)),
          frame(survey.wedge),
          kernel(survey.convolve, options.modfit),
          catalogue(make_catalogue(stars, frame, kernel, *engine.threads)),
          integrator(survey, kernel, options.integral) {}

    [[nodiscard]] std::vector<SepDensity> checked_densities(const Model& candidate) const {
        reset_floating_point_mode();
        validate(candidate);
        return densities_of(candidate, options, frame);
    }

    /// The back end, with a table that holds these densities or soon will.
    Sums& sums_for(const std::vector<SepDensity>& wanted) {
        if (!sums || tabled.size() != wanted.size()) {
            tabled.clear();
            sums = (engine.gpu ? make_gpu_sums : make_cpu_sums)(engine, catalogue, wanted.size());
        }
        std::vector<Row> rows;
        for (std::size_t row = 0; row < wanted.size(); ++row) {
            if (tabled.empty() || !same_bits(tabled[row], wanted[row])) rows.push_back({row, wanted[row]});
        }
        tabled.clear();  // in case the device fails
        if (!rows.empty()) sums->fill_rows(rows);
        tabled = wanted;
        return *sums;
    }

    [[nodiscard]] std::vector<double> area_integrals(std::size_t area) const {
        std::vector<double> rows;
        for (std::size_t row = 0; row < densities.size(); ++row) {
            rows.push_back(integrator.sums()[row * survey.areas.size() + area].total.value());
        }
        const double halo = halo_coefficient(model, options);
        std::vector<double> components;
        for (std::size_t k = 0; k <= model.streams.size(); ++k) {
            components.push_back(
                with_plain_nan(sep_component(halo, 1 - halo, rows.data(), 1, static_cast<int>(k))));
        }
        return components;
    }

    /// A result with the integrals alone, once they are done.
    [[nodiscard]] Result integrals() const {
        Result result;
        for (std::size_t area = 0; area < survey.areas.size(); ++area)
            result.area_integrals.push_back(area_integrals(area));
        result.integrals = result.area_integrals.front();
        for (const std::vector<double>& cut : std::span(result.area_integrals).subspan(1)) {
            for (std::size_t k = 0; k < cut.size(); ++k)
                result.integrals[k] = with_plain_nan(result.integrals[k] - cut[k]);
        }
        return result;
    }

    void add_likelihoods(Result& result) {
        const std::vector<double> blocks =
            sums->block_likelihoods(mixture_of(model, options, result.integrals));
        std::vector<CompensatedSum> totals(result.integrals.size() + 1);
        for (std::size_t i = 0; i < blocks.size(); ++i) totals[i % totals.size()].add(blocks[i]);
        std::vector<double>& means = result.component_likelihoods;
        for (const CompensatedSum& total : totals)
            means.push_back(with_plain_nan(total.value() / static_cast<double>(stars.size())));

        const auto finite = [](double value) { return std::isfinite(value); };
        const bool sound = std::ranges::all_of(means, finite) &&
                           std::ranges::all_of(result.integrals, finite) &&
                           std::ranges::all_of(std::span(result.integrals).subspan(1),
                                               [](double integral) { return integral >= least_integral; });
        result.likelihood = sound ? means.back() : no_likelihood;
        means.pop_back();
    }

    Survey survey;
    std::vector<Star> stars;
    Options options;
    cl_util::Engine engine;
    StripeFrame frame;
    MagnitudeKernel kernel;
    Catalogue catalogue;
    Integrator integrator;

    Model model;  ///< the one begun
    std::vector<SepDensity> densities;
    std::unique_ptr<Sums> sums;
    std::vector<SepDensity> tabled;  ///< what the rows of its table hold
};

Stripe::Stripe(Survey survey, std::vector<Star> stars, Options options, const cl_util::Engine& engine) {
    reset_floating_point_mode();
    validate(survey);
    validate(stars);
    state_ = std::make_unique<State>(std::move(survey), std::move(stars), options, engine);
}

Stripe::~Stripe() = default;
Stripe::Stripe(Stripe&&) noexcept = default;
Stripe& Stripe::operator=(Stripe&&) noexcept = default;

const Survey& Stripe::survey() const { return state_->survey; }
const std::vector<Star>& Stripe::stars() const { return state_->stars; }
const Options& Stripe::options() const { return state_->options; }
double Stripe::progress() const { return state_->integrator.progress(); }
const std::vector<PartialSum>& Stripe::partial_sums() const { return state_->integrator.sums(); }

void Stripe::use_engine(const cl_util::Engine& engine) {
    state_->sums.reset();
    state_->engine = engine;
}

void Stripe::wait() {
    if (state_->sums) state_->sums->wait();
}

Result Stripe::evaluate(const Model& model) {
    begin(model);
    while (true) {
        if (std::optional<Result> result = advance(0.25)) return std::move(*result);
    }
}

void Stripe::begin(const Model& model) {
    state_->densities = state_->checked_densities(model);
    state_->model = model;
    state_->integrator.begin(integrands(model, state_->densities));
}

bool Stripe::resume(const Model& model, const std::vector<PartialSum>& sums) {
    if (!state_->integrator.resume(integrands(model, state_->checked_densities(model)), sums)) return false;
    begin(model);
    return true;
}

std::optional<Result> Stripe::advance(double seconds) {
    State& state = *state_;
    if (state.densities.empty()) throw Error("Stripe::advance() comes after begin()");
    reset_floating_point_mode();
    // The stars go first: a GPU sums them while the host refines the integrals.
    Sums& sums = state.sums_for(state.densities);
    if (!state.integrator.advance(state.engine, sums, seconds)) return std::nullopt;
    Result result = state.integrals();
    state.add_likelihoods(result);
    return result;
}

std::vector<double> Stripe::memberships(const Model& model) {
    return memberships(model, evaluate(model).integrals);
}

std::vector<double> Stripe::memberships(const Model& model, std::span<const double> integrals) {
    State& state = *state_;
    const std::size_t components = model.streams.size() + 1;
    if (integrals.size() != components) throw InputError("memberships need one integral for each component");
    const std::vector<double> table = state.sums_for(state.checked_densities(model)).table();
    const SepMixture mixture = mixture_of(model, state.options, integrals);
    std::vector<double> shares(state.stars.size() * components);
    for (std::size_t i = 0; i < state.stars.size(); ++i) {
        const std::size_t origin = state.catalogue.origins[i];
        const std::span<double> terms = std::span(shares).subspan(origin * components, components);
        double total = 0;
        for (std::size_t k = 0; k < components; ++k) {
            terms[k] = sep_term(&mixture, &table[i], state.catalogue.stars.size(), static_cast<int>(k));
            total += terms[k];
        }
        for (double& term : terms) term = with_plain_nan(term / total);
    }
    return shares;
}

}  // namespace starstream::separation
