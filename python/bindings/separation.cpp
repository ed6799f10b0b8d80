#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <limits>

#include "python/bindings/bindings.hpp"
#include "python/bindings/shared_engine.hpp"
#include "separation/footprint.hpp"
#include "separation/input/parameter_file.hpp"
#include "separation/mock.hpp"
#include "separation/model/coordinates.hpp"
#include "separation/model/parameters.hpp"
#include "separation/self_test.hpp"
#include "separation/stripe.hpp"

namespace starstream::python {
namespace {

using separation::Model;
using separation::Options;
using separation::Parameters;
using separation::Result;
using separation::Star;
using Path = std::filesystem::path;
using Set = std::vector<double>;

nb::object to_rows(const std::vector<Star>& stars) {
    return column(stars, [](const Star& star) { return Vec3{star.l, star.b, star.r}; });
}

std::vector<Star> to_stars(const Triples& rows) {
    std::vector<Star> stars(rows.shape(0));
    for (std::size_t i = 0; i < stars.size(); ++i) stars[i] = {rows(i, 0), rows(i, 1), rows(i, 2)};
    return stars;
}

/// For each number of a set: its name, its stream from 1 or else 0, its value, and its bounds or None.
nb::list describe_set(const Parameters& parameters) {
    nb::list rows;
    for (const separation::FreeParameter& each : parameters.free) {
        const nb::object bounds =
            each.bounds ? nb::object(nb::make_tuple(each.bounds->min, each.bounds->max)) : nb::none();
        rows.append(nb::make_tuple(each.name, each.stream_member != nullptr ? each.stream + 1 : 0, each.value,
                                   bounds));
    }
    return rows;
}

/// Each star's mu, nu and magnitude.
nb::object stripe_coordinates(const Parameters& parameters, const Triples& rows) {
    const separation::StripeFrame frame(parameters.survey.wedge);
    const separation::Range& mu = parameters.survey.areas.front().mu;
    return column(to_stars(rows), [&](const Star& star) {
        const separation::StripeAngles angles = frame.angles(direction(star), (mu.min + mu.max) / 2);
        return Vec3{angles.mu, angles.nu, separation::magnitude_at(star.r)};
    });
}

void check_stars(const Parameters& parameters, const Triples& rows, const Path& name) {
    const std::vector<Star> stars = to_stars(rows);
    without_gil([&] {
        separation::validate(stars);
        const separation::Footprint footprint(parameters.survey, stars, name);
        footprint.refuse_foreign_stars();
        footprint.warn_of_strays();
    });
}

nb::tuple draw_mock(const Parameters& parameters, const Set& set, const Options& options, std::size_t count,
                    std::uint32_t seed) {
    const separation::Mock mock = without_gil(
        [&] { return separation::draw_mock(parameters.survey, parameters.with(set), options, count, seed); });
    return nb::make_tuple(to_rows(mock.stars), to_array(mock.components));
}

class LoadedStripe final : private cl_util::Job {
public:
    LoadedStripe(std::shared_ptr<SharedEngine> shared, Parameters parameters, const Triples& stars,
                 const Options& options)
        : shared_(std::move(shared)), parameters_(std::move(parameters)) {
        shared_->alone([&] {
            stripe_ = std::make_unique<separation::Stripe>(parameters_.survey, to_stars(stars), options,
                                                           shared_->cpu());
            engine_ = shared_->runner().start(*this);
        });
    }

    ~LoadedStripe() override {
        shared_->alone([&] { stripe_.reset(); });
    }
    LoadedStripe(const LoadedStripe&) = delete;
    LoadedStripe& operator=(const LoadedStripe&) = delete;

    [[nodiscard]] nb::tuple evaluate(const Set& set) {
        const Result result = shared_->alone([&] { return result_of(parameters_.with(set)); });
        return nb::make_tuple(result.likelihood, to_array(result.component_likelihoods),
                              to_array(result.integrals), result.hidden_streams());
    }

    [[nodiscard]] nb::object memberships(const Set& set) {
        std::vector<double> shares = shared_->alone([&] {
            const Model model = parameters_.with(set);
            const Result result = result_of(model);
            return shared_->runner().with_fallback(
                *this, engine_, [&] { return stripe_->memberships(model, result.integrals); });
        });
        const std::size_t components = parameters_.model.streams.size() + 1;
        const std::size_t stars = shares.size() / components;
        return to_array(std::move(shares), {stars, components});
    }

    [[nodiscard]] nb::str device() {
        return to_text(shared_->alone([&] { return engine_.description; }));
    }

private:
    /// Whoever loads a stripe means to evaluate it many times.
    [[nodiscard]] cl_util::Workload workload() const override {
        return {.core_seconds = std::numeric_limits<double>::max(), .doubles = cl_util::Doubles::needed};
    }
    void check_cpu(const cl_util::Engine& engine) const override { separation::check_cpu(engine); }
    void check_device(const cl_util::Engine& engine) const override { separation::self_test(engine); }
    void use_engine(const cl_util::Engine& engine) override { stripe_->use_engine(engine); }

    Result result_of(const Model& model) {
        stripe_->begin(model);
        while (true) {
            std::optional<Result> result = shared_->runner().with_fallback(
                *this, engine_, [&] { return stripe_->advance(slice_seconds); });
            if (result) return std::move(*result);
            check_signals();
        }
    }

    std::shared_ptr<SharedEngine> shared_;
    Parameters parameters_;
    cl_util::Engine engine_;
    std::unique_ptr<separation::Stripe> stripe_;
};

}  // namespace

void bind_separation(nb::module_& module) {
    nb::class_<Options>(module, "Options")
        .def("__init__", [](Options* self, bool modfit, bool broken_power_law, bool direct) {
            new (self) Options{modfit, broken_power_law,
                               direct ? separation::Integral::direct : separation::Integral::fast};
        });
    nb::class_<Parameters>(module, "Parameters")
        .def("describe_set", describe_set)
        .def("wedge", [](const Parameters& self) { return self.survey.wedge; })
        .def("to_lua",
             [](const Parameters& self, const Set& set) { return to_lua(self.survey, self.with(set)); })
        .def("stripe_coordinates", stripe_coordinates)
        .def("check_stars", check_stars)
        .def("draw_mock", draw_mock);
    nb::class_<LoadedStripe>(module, "Stripe")
        .def(nb::init<std::shared_ptr<SharedEngine>, Parameters, const Triples&, const Options&>())
        .def("evaluate", &LoadedStripe::evaluate)
        .def("memberships", &LoadedStripe::memberships)
        .def("device", &LoadedStripe::device);
    module.def("parse_parameters", [](const nb::bytes& text, const Path& name) {
        const std::string_view view(text.c_str(), text.size());
        return without_gil([&] { return separation::parse_parameters(view, name); });
    });
    module.def("parse_stars", [](const nb::bytes& text, const Path& name) {
        const std::string_view view(text.c_str(), text.size());
        return to_rows(without_gil([&] { return separation::parse_stars(view, name); }));
    });
    module.attr("MAX_STAR_FILE_BYTES") = separation::limits::star_file_bytes;
    module.attr("MAX_PARAMETER_FILE_BYTES") = separation::limits::parameter_file_bytes;
    module.attr("NO_LIKELIHOOD") = separation::no_likelihood;
}

}  // namespace starstream::python
