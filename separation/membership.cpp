#include "separation/membership.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "separation/model/densities.hpp"

namespace starstream::separation {
namespace {

std::string fixed(double value) { return format_fixed(value, 6); }

}  // namespace

Membership draw_membership(Stripe& stripe, const Model& model, const Result& result, Random& random) {
    const std::vector<double> shares = stripe.memberships(model, result.integrals);
    const std::size_t components = result.integrals.size();
    Membership membership = {std::vector<int>(stripe.stars().size()), std::vector<double>(components)};
    for (std::size_t star = 0; star < membership.labels.size(); ++star) {
        const double draw = random.open_open();
        int& label = membership.labels[star];
        double in_streams = 0;
        for (std::size_t k = 0; k < components; ++k) {
            const double share = shares[star * components + k];
            membership.expected[k] += share;
            if (k == 0) continue;
            in_streams += share;
            if (label == 0 && draw <= in_streams) label = static_cast<int>(k);
        }
    }
    return membership;
}

std::string format_members(const Stripe& stripe, const Membership& membership) {
    const std::array<Vec3, 3> turn = StripeFrame(stripe.survey().wedge).flattening();
    std::string text;
    for (std::size_t i = 0; i < membership.labels.size(); ++i) {
        const Star& star = stripe.stars()[i];
        const Vec3 place = (magnitude_at(star.r) - 11) * direction(star);
        text += fmt::format("{} {} {} {}\n", membership.labels[i], fixed(dot(turn[0], place)),
                            fixed(dot(turn[1], place)), fixed(dot(turn[2], place)));
    }
    return text;
}

std::string format_summary(const Stripe& stripe, const Model& model, const Result& result,
                           const Membership& membership) {
    std::string text = "\nTransformation matrix:\n";
    for (const Vec3& row : StripeFrame(stripe.survey().wedge).flattening()) {
        text += fmt::format("\t{} {} {}\n", fixed(row.x), fixed(row.y), fixed(row.z));
    }
    const auto for_each_stream = [&](const auto& line) {
        for (std::size_t k = 1; k <= model.streams.size(); ++k) text += line(k) + "\n";
    };
    const std::vector<double> weights = weights_of(model);
    const double total = total_weight(model);
    const std::size_t stars = membership.labels.size();

    text += fmt::format("{}\nbint: {}\n", std::string(46, '='), fixed(result.integrals[0]));
    for_each_stream(
        [&](std::size_t k) { return fmt::format("sint[{}]: {}", k - 1, fixed(result.integrals[k])); });
    for_each_stream(
        [&](std::size_t k) { return fmt::format("epsilon_s[{}]: {}", k - 1, fixed(weights[k] / total)); });
    text += fmt::format("epsilon_b:    {}\n{} total stars\n", fixed(weights[0] / total), stars);
    for_each_stream([&](std::size_t k) {
        const double expected = membership.expected[k];
        return fmt::format("{} in stream[{}] ({}%)", fixed(expected), k - 1,
                           fixed(100 * expected / static_cast<double>(stars)));
    });
    for_each_stream([&](std::size_t k) {
        return fmt::format("{} stars separated into stream",
                           std::ranges::count(membership.labels, static_cast<int>(k)));
    });
    return text;
}

}  // namespace starstream::separation
