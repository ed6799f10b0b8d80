// A loaded stripe, which scores models against its stars.
//
//     const Parameters parameters = parse_parameters(lua_text, "stripe.lua");
//     Stripe stripe(parameters.survey, parse_stars(star_text, "stars.txt"), {.modfit = true}, engine);
//     const Result result = stripe.evaluate(parameters.with(set));
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cl_util/engine.hpp"
#include "separation/input/parameter_file.hpp"
#include "separation/model/model.hpp"
#include "separation/model/stars.hpp"
#include "separation/result.hpp"
#include "separation/sums/partial_sum.hpp"

namespace starstream::separation {

/// It keeps all that no parameter changes, and each density's sums until that density changes: a step
/// in f or an epsilon evaluates no density, and a step in one stream only that stream. No result
/// depends on the engine or on what came before. One thread at a time may use it.
///
/// Any call that computes throws InputError for a refused model and DeviceError if a GPU fails; after
/// use_engine() the same call goes on.
class Stripe {
public:
    /// Throws InputError for a refused survey or star.
    Stripe(Survey survey, std::vector<Star> stars, Options options, const cl_util::Engine& engine);
    ~Stripe();
    Stripe(Stripe&&) noexcept;
    Stripe& operator=(Stripe&&) noexcept;

    [[nodiscard]] const Survey& survey() const;
    [[nodiscard]] const std::vector<Star>& stars() const;
    [[nodiscard]] const Options& options() const;

    /// Drops what the engine before held, without waiting for it.
    void use_engine(const cl_util::Engine& engine);

    [[nodiscard]] Result evaluate(const Model& model);

    /// The probability that star i belongs to component k is at [i * (streams + 1) + k]; k = 0 is the
    /// background. The second form takes the model's Result::integrals instead of computing them.
    [[nodiscard]] std::vector<double> memberships(const Model& model);
    [[nodiscard]] std::vector<double> memberships(const Model& model, std::span<const double> integrals);

    /// evaluate() in pieces, for a caller that must stay responsive: begin(), which touches no device,
    /// then advance() until it returns the result. Each advance() works for about `seconds`.
    void begin(const Model& model);
    [[nodiscard]] std::optional<Result> advance(double seconds);
    /// Returns once the device is idle.
    void wait();
    /// The share of the begun model's integrals that is done.
    [[nodiscard]] double progress() const;

    /// The begun model's integrals so far, for a checkpoint.
    [[nodiscard]] const std::vector<PartialSum>& partial_sums() const;
    /// begin(), from where partial_sums() stood. Returns false, changing nothing, if they do not fit.
    [[nodiscard]] bool resume(const Model& model, const std::vector<PartialSum>& sums);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace starstream::separation
