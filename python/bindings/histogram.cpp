#include "python/bindings/histogram.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>

#include "common/atomic_file.hpp"
#include "common/error.hpp"
#include "common/text_input.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/scoring/histogram_reader.hpp"
#include "nbody/scoring/scorer.hpp"
#include "nbody/scoring/terms.hpp"
#include "python/bindings/bodies.hpp"
#include "python/bindings/catalogue.hpp"
#include "python/bindings/interpreter.hpp"
#include "python/bindings/model.hpp"

namespace starstream::python {
namespace {

using nbody::Bin;
using nbody::Histogram;

/// In the order of nbody::Term. A statistic goes by its term's name.
constexpr std::array<const char*, nbody::all_terms.size()> term_names = {
    "shape",         "mass",     "beta_dispersion",   "velocity_dispersion", "beta_mean",
    "velocity_mean", "distance", "proper_motion_dec", "proper_motion_ra",    "momentum"};

const char* name_of(nbody::Term term) { return term_names.at(static_cast<std::size_t>(term)); }

nbody::Term term_named(const std::string& name) {
    std::string known;
    for (const nbody::TermInfo& each : nbody::all_terms) {
        if (name == name_of(each.term)) return each.term;
        known += std::string(known.empty() ? "" : ", ") + name_of(each.term);
    }
    throw InputError("there is no term " + quote(name) + "; the terms are " + known);
}

nb::dict contents(const Histogram& histogram) {
    const auto measured = [&](auto select) {
        return nb::make_tuple(column(histogram.bins, [&](const Bin& bin) { return select(bin).value; }),
                              column(histogram.bins, [&](const Bin& bin) { return select(bin).error; }));
    };
    nb::dict statistics;
    for (const nbody::TermInfo& each : nbody::all_terms) {
        if (each.statistic && histogram.has(*each.statistic))
            statistics[name_of(each.term)] = measured([&](const Bin& bin) { return bin[*each.statistic]; });
    }
    nb::dict fields;
    fields["count"] = histogram.count;
    fields["simulated"] = histogram.simulated;
    fields["particle_mass"] = histogram.particle_mass;
    fields["smoothing_window"] = histogram.smoothing_window;
    fields["shape"] = nb::make_tuple(histogram.lambda_bins, histogram.beta_bins);
    fields["used"] = column(histogram.bins, [](const Bin& bin) -> std::uint8_t { return bin.used; });
    fields["lambda"] = column(histogram.bins, [](const Bin& bin) { return bin.lambda; });
    fields["beta"] = column(histogram.bins, [](const Bin& bin) { return bin.beta; });
    fields["fraction"] = measured([](const Bin& bin) { return bin.fraction; });
    fields["statistics"] = statistics;
    const auto triple = [](const std::optional<Vec3>& v) {
        return v ? nb::object(nb::make_tuple(v->x, v->y, v->z)) : nb::none();
    };
    fields["momentum"] = triple(histogram.momentum);
    fields["momentum_error"] = triple(histogram.momentum_error);
    nb::list ranges;
    for (const nbody::LambdaRange range : histogram.ranges)
        ranges.append(nb::make_tuple(range.low, range.high));
    fields["ranges"] = ranges;
    if (const std::optional<nbody::Survey>& survey = histogram.survey) {
        const auto pair = [](std::array<double, 2> limits) { return nb::make_tuple(limits[0], limits[1]); };
        fields["frame"] = to_fields(survey->frame);
        fields["grid"] = nb::make_tuple(pair(survey->lambda_limits), pair(survey->beta_limits),
                                        fields["shape"], survey->track_degree > 0);
    }
    return fields;
}

Histogram read(const std::filesystem::path& path, bool model) {
    const auto role = model ? nbody::HistogramRole::model : nbody::HistogramRole::data;
    return without_gil([&] { return read_histogram(path, role); });
}

Histogram parse(const std::string& text, const std::string& name, bool model) {
    return parse_histogram(text, name, model ? nbody::HistogramRole::model : nbody::HistogramRole::data);
}

std::string text(const Histogram& histogram) {
    return histogram_column_comment(histogram) + format_histogram(histogram);
}

void write(const Histogram& histogram, const std::filesystem::path& path) {
    without_gil([&] { write_file_atomically(path, text(histogram)); });
}

nb::tuple match(const Histogram& data, const Histogram& model, const std::vector<std::string>& names) {
    std::vector<nbody::Term> terms(names.size());
    std::ranges::transform(names, terms.begin(), term_named);
    return to_likelihood(without_gil([&] { return nbody::Scorer(data, terms).match(model); }));
}

/// For each of the data's values of one statistic: its bin, and the model's value as a score takes it, or
/// NaN.
nb::tuple compared(const Histogram& data, const Histogram& model, const std::string& name) {
    const std::optional<nbody::Statistic> statistic = info(term_named(name)).statistic;
    if (!statistic) throw InputError(quote(name) + " is no dispersion or mean");
    if (model.bins.size() != data.bins.size()) model.refuse("its bins are not those of the data");
    const std::vector<nbody::BinTerm> terms = statistic_terms(data, model, *statistic);
    return nb::make_tuple(
        column(terms, [](const nbody::BinTerm& term) { return static_cast<std::int64_t>(term.bin); }),
        column(terms, [](const nbody::BinTerm& term) {
            return term.model.has_value() ? term.model.value : std::numeric_limits<double>::quiet_NaN();
        }));
}

Histogram with_beta_reversed(Histogram histogram) {
    for (Bin& bin : histogram.bins) bin[nbody::Statistic::beta_mean].value *= -1;
    return histogram;
}

/// The model's data with its grid's overrides, and the names of its terms. Throws if they cannot be scored.
nb::tuple scored_data(const BoundModel& bound) {
    const nbody::Model& model = bound.model;
    if (!model.data || !model.grid) throw InputError("the model has no data");
    nb::list names;
    for (const nbody::Term term : terms_of(model.observation)) names.append(name_of(term));
    return nb::make_tuple(Histogram(nbody::Scorer(*model.data, model.observation, *model.grid).data()),
                          names);
}

}  // namespace

nb::tuple to_likelihood(const nbody::Score& score) {
    nb::dict terms;
    for (const auto& [term, value] : score.terms) terms[name_of(term)] = -value;
    return nb::make_tuple(-score.total, terms, score.measured_entries, score.empty_entries);
}

void bind_histogram(nb::module_& module) {
    nb::class_<Histogram>(module, "Histogram")
        .def("contents", contents)
        .def("write", write)
        .def("with_beta_reversed", with_beta_reversed)
        .def("text", text);
    bind_catalogue(module);
    module.def("parse_histogram", parse);
    module.def("read_histogram", read);
    module.def("match", match);
    module.def("compared", compared);
    module.def("scored_data", scored_data);
    module.attr("WORST_LIKELIHOOD") = -nbody::worst_score;
}

}  // namespace starstream::python
