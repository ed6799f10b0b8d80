#include "python/bindings/catalogue.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <cstdint>

#include "common/error.hpp"
#include "nbody/scoring/binning.hpp"
#include "nbody/scoring/catalogue.hpp"
#include "nbody/scoring/survey.hpp"
#include "python/bindings/interpreter.hpp"
#include "python/bindings/sky.hpp"

namespace starstream::python {
namespace {

using nbody::Histogram;
using nbody::ObservingSetup;

/// The numbers of a nbody::CatalogueStar in each row, in the order of its members.
using StarRows = nb::ndarray<const double, nb::shape<-1, 11>, nb::c_contig, nb::device::cpu>;

nbody::CatalogueStar star_in(const StarRows& rows, std::size_t i) {
    const auto pair = [&](std::size_t k) { return nbody::Measurement{rows(i, k), rows(i, k + 1)}; };
    return {{rows(i, 0), rows(i, 1)}, pair(2), pair(4), pair(6), pair(8), rows(i, 10)};
}

/// `grid` is a `Grid` or None. Data without a survey were measured by the observation's clipping.
ObservingSetup observing_setup(const nb::handle& frame, const nb::handle& grid, const Histogram* data) {
    auto [observation, settings] = FrameSettings(frame);
    if (grid.is_none()) return {observation, std::nullopt};
    const auto lambda = nb::cast<std::array<double, 2>>(grid.attr("phi1"));
    const auto beta = nb::cast<std::array<double, 2>>(grid.attr("phi2"));
    const auto bins = nb::cast<std::array<std::int64_t, 2>>(grid.attr("bins"));
    settings.lambda_start = lambda[0];
    settings.lambda_end = lambda[1];
    settings.lambda_bins = bins[0];
    settings.beta_start = beta[0];
    settings.beta_end = beta[1];
    settings.beta_bins = bins[1];
    if (data == nullptr) {
        settings.track_degree = nb::cast<bool>(grid.attr("about_track")) ? nbody::max_track_degree : 0;
    } else {
        measure_like(*data, observation, settings);
        use_measured_terms(*data, observation);
    }
    static_cast<void>(empty_histogram(observation, settings));
    return {observation, settings};
}

const nbody::HistogramSettings& settings_of(const ObservingSetup& setup) {
    if (!setup.settings) throw InputError("a histogram needs a grid");
    return *setup.settings;
}

/// `used` has an entry for each bin, and `kept` one for each statistic in the order of a file's columns.
Histogram bin_catalogue(const StarRows& rows, const ObservingSetup& setup, double star_mass,
                        const std::vector<std::array<double, 2>>& background, const std::vector<bool>& used,
                        const std::array<bool, nbody::statistic_count>& kept) {
    return without_gil([&] {
        nbody::Catalogue catalogue;
        catalogue.star_mass = star_mass;
        for (std::size_t i = 0; i < rows.shape(0); ++i) catalogue.stars.push_back(star_in(rows, i));
        for (const auto& [value, error] : background) catalogue.background.push_back({value, error});
        Histogram histogram = make_histogram(catalogue, setup.observation, settings_of(setup));
        for (std::size_t k = 0; k < histogram.bins.size(); ++k) {
            histogram.bins[k].used = used.at(k);
            for (std::size_t s = 0; s < kept.size(); ++s) {
                if (!kept[s]) histogram.bins[k].statistics[s] = {};
            }
        }
        return histogram;
    });
}

/// The bodies are all stars.
Histogram bin_bodies(const Triples& position, const Triples& velocity, const Values& mass,
                     const ObservingSetup& setup) {
    if (position.shape(0) != mass.shape(0) || velocity.shape(0) != mass.shape(0))
        throw InputError("each body needs one position, velocity and mass");
    return without_gil([&] {
        std::vector<nbody::Body> bodies;
        bodies.reserve(mass.shape(0));
        for (std::size_t i = 0; i < mass.shape(0); ++i)
            bodies.push_back({.position = row(position, i), .velocity = row(velocity, i), .mass = mass(i)});
        ThreadPool one_thread(1);
        return make_histogram(bodies, setup.observation, settings_of(setup), one_thread, best_simd());
    });
}

}  // namespace

void bind_catalogue(nb::module_& module) {
    const nb::class_<ObservingSetup> opaque(module, "ObservingSetup");
    module.def("observing_setup", observing_setup, nb::arg("frame"), nb::arg("grid").none(),
               nb::arg("data").none());
    module.def("bin_catalogue", bin_catalogue);
    module.def("bin_bodies", bin_bodies);
    module.attr("MAX_HISTOGRAM_BINS") = nbody::max_histogram_bins;
}

}  // namespace starstream::python
