#include "separation/job.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "separation/model/densities.hpp"
#include "separation/self_test.hpp"
#include "separation/sums/throughput.hpp"

namespace starstream::separation {
namespace {

using checkpoint::CheckpointError;
using checkpoint::Reader;
using checkpoint::Writer;

/// docs/checkpoints.md has the layout.
constexpr std::uint32_t layout_version = 1;

/// On one core with SIMD.
constexpr double seconds_per_stream_point = 0.7e-9;
/// The stars' Gauss rules take about this share of the time of all their points.
constexpr double star_share = 0.35;

std::uint64_t identity_of(const Stripe& stripe, const std::vector<Model>& models) {
    Writer writer;
    writer.boolean(stripe.options().modfit);
    writer.boolean(stripe.options().broken_power_law);
    writer.boolean(stripe.options().integral == Integral::direct);
    writer.i64(stripe.survey().wedge);
    writer.i64(stripe.survey().convolve);
    writer.u64(stripe.survey().areas.size());
    for (const Area& area : stripe.survey().areas) {
        for (const Range& range : {area.r, area.mu, area.nu}) {
            writer.f64s(std::array{range.min, range.max, static_cast<double>(range.steps)});
        }
    }
    writer.u64(models.size());
    for (const Model& model : models) {
        const Background& b = model.background;
        writer.f64s(std::array{b.f, b.q, b.r0, b.inner_power, b.outer_power, b.a, b.b, b.c, b.log_weight});
        writer.u64(model.streams.size());
        for (const Stream& stream : model.streams) {
            for (const auto& field : stream_fields) writer.f64(stream.*field.second);
        }
    }
    for (const Star& star : stripe.stars()) {
        for (const double value : {star.l, star.b, star.r}) writer.f64(value);
    }
    return checkpoint::hash(writer.bytes());
}

void write_result(Writer& writer, const Result& result) {
    writer.f64(result.likelihood);
    writer.f64s(result.component_likelihoods);
    writer.f64s(result.integrals);
    for (const std::vector<double>& area : result.area_integrals) writer.f64s(area);
}

Result read_result(Reader& reader, const Survey& survey, const Model& model) {
    const auto components = [&] {
        std::vector<double> values = reader.f64s();
        if (values.size() != model.streams.size() + 1)
            throw CheckpointError("it has another count of streams");
        return values;
    };
    Result result = {reader.f64(), components(), components(), {}};
    for (std::size_t area = 0; area < survey.areas.size(); ++area)
        result.area_integrals.push_back(components());
    return result;
}

}  // namespace

BundleJob::BundleJob(Stripe stripe, std::vector<Model> models)
    : stripe_(std::move(stripe)), models_(std::move(models)), identity_(identity_of(stripe_, models_)) {
    stripe_.begin(models_.at(0));
}

cl_util::Workload BundleJob::workload() const {
    // The fast integral runs on the host in any case, so it has no say in the choice of a device.
    const Survey& survey = stripe_.survey();
    double places = star_share * static_cast<double>(stripe_.stars().size());
    for (const Area& area : survey.areas) {
        if (stripe_.options().integral == Integral::direct)
            places += 1.0 * area.r.steps * area.mu.steps * area.nu.steps;
    }
    double cost = 0;
    for (const SepDensity& density :
         densities_of(models_.front(), stripe_.options(), StripeFrame(survey.wedge))) {
        cost += cost_of(density);
    }
    const double sets = (1 - progress()) * static_cast<double>(models_.size());
    return {.core_seconds = sets * places * survey.convolve * cost * seconds_per_stream_point,
            .doubles = cl_util::Doubles::needed};
}

void BundleJob::check_cpu(const cl_util::Engine& engine) const { separation::check_cpu(engine); }
void BundleJob::check_device(const cl_util::Engine& engine) const { self_test(engine); }

void BundleJob::advance(double seconds) {
    const Stopwatch watch;
    while (!finished()) {
        std::optional<Result> result = stripe_.advance(std::max(0.0, seconds - watch.seconds()));
        if (!result) return;
        results_.push_back(std::move(*result));
        if (!finished()) stripe_.begin(models_[results_.size()]);
        if (watch.seconds() >= seconds) return;
    }
}

double BundleJob::progress() const {
    if (finished()) return 1;
    // A fast integral is a small part of its set's time, and the sums that a set inherits are none of it.
    const double within_set = stripe_.options().integral == Integral::direct ? stripe_.progress() : 0;
    return (static_cast<double>(results_.size()) + within_set) / static_cast<double>(models_.size());
}

void BundleJob::save(Writer& writer) {
    writer.u32(layout_version);
    writer.u64(results_.size());
    for (const Result& result : results_) write_result(writer, result);
    if (finished()) return;
    writer.u64(stripe_.partial_sums().size());
    for (const PartialSum& sum : stripe_.partial_sums()) {
        writer.boolean(sum.done);
        writer.u64(sum.tiles);
        writer.f64(sum.total.sum);
        writer.f64(sum.total.lost);
    }
}

void BundleJob::check_state(Reader& reader) const { reader.version(layout_version); }

void BundleJob::restore(Reader& reader) {
    check_state(reader);
    const std::uint64_t done = reader.u64();
    if (done > models_.size()) throw CheckpointError("it has more results than the bundle has sets");
    std::vector<Result> results;
    for (std::size_t set = 0; set < done; ++set)
        results.push_back(read_result(reader, stripe_.survey(), models_[set]));
    if (done < models_.size()) {
        std::vector<PartialSum> sums(reader.count(3 * sizeof(double)));
        for (PartialSum& sum : sums) sum = {reader.boolean(), reader.u64(), {reader.f64(), reader.f64()}};
        if (!stripe_.resume(models_[done], sums))
            throw CheckpointError("its integrals belong to another grid");
    }
    results_ = std::move(results);
}

}  // namespace starstream::separation
