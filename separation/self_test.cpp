#include "separation/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "common/error.hpp"
#include "common/known_answer.hpp"
#include "separation/model/coordinates.hpp"
#include "separation/stripe.hpp"

namespace starstream::separation {
namespace {

/// All that the engine computes for the test's models. Stars and lines both overflow one block, and the
/// kernel has points enough for the stars' Gauss rules.
std::vector<double> answers(const cl_util::Engine& engine) {
    const Survey survey = {15, 90, {{{16, 22.5, 2}, {150, 230, 29}, {-1.25, 1.25, 9}}}};
    const StripeFrame frame(survey.wedge);
    std::vector<Star> stars;
    for (int i = 0; i < 300; ++i) {
        stars.push_back(star_at(frame.direction({150 + 0.25 * i, 0.2 * (i % 11) - 1}), 3 + 1.1 * (i % 37)));
    }
    // The narrow stream underflows at most stars.
    const std::vector<Stream> streams = {{-1.5, 190, 20, 1.2, 0.4, 4}, {-3, 170, 12, 2.1, 2.5, 0.3}};
    const Model usual = {{.f = 0.98, .q = 0.6}, streams};
    const Model general = {{.f = 0.9, .q = 1.2, .inner_power = 0.7, .outer_power = 2.5, .b = 1e-8, .c = 1e-7},
                           streams};

    std::vector<double> values;
    const auto add = [&](Stripe& stripe, const Model& model) {
        const Result result = stripe.evaluate(model);
        values.push_back(result.likelihood);
        for (const std::vector<double>& list :
             {result.component_likelihoods, result.integrals, stripe.memberships(model, result.integrals)}) {
            values.insert(values.end(), list.begin(), list.end());
        }
    };
    Stripe modfit(survey, stars, {.modfit = true, .integral = Integral::direct}, engine);
    add(modfit, usual);
    add(modfit, general);
    Stripe broken(survey, stars, {.broken_power_law = true, .integral = Integral::direct}, engine);
    add(broken, general);
    return values;
}

}  // namespace

void check_cpu(const cl_util::Engine& engine) {
    static KnownAnswer known(0xbb55a4ac317847f2);
    known.check(engine.simd, [&] { return answers(engine); });
}

void self_test(const cl_util::Engine& engine) {
    cl_util::Engine cpu = engine;
    cpu.gpu = nullptr;
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    if (!std::ranges::equal(answers(engine), answers(cpu), {}, bits, bits)) {
        throw DeviceError(
            fmt::format("{} failed the self-test: its sums differ from the CPU's", engine.description));
    }
}

}  // namespace starstream::separation
