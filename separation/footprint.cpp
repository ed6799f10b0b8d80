#include "separation/footprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "common/log.hpp"
#include "separation/model/coordinates.hpp"

namespace starstream::separation {
namespace {

/// Degrees or magnitudes. A catalogue's rounding can put a star this far over an edge.
constexpr double rounding = 0.01;

/// The published catalogues have none beyond `rounding`.
constexpr double most_strays = 0.05;

struct Within {
    bool mu, nu, magnitude;
    [[nodiscard]] bool all() const { return mu && nu && magnitude; }
};

/// Whether the star is in each range of `area`, widened by `margin` on both sides.
Within locate(const StripeFrame& frame, Vec3 towards, double magnitude, const Area& area, double margin) {
    const StripeAngles angles = frame.angles(towards, (area.mu.min + area.mu.max) / 2);
    const auto holds = [margin](const Range& range, double value) {
        return value >= range.min - margin && value <= range.max + margin;
    };
    return {holds(area.mu, angles.mu), holds(area.nu, angles.nu), holds(area.r, magnitude)};
}

}  // namespace

Footprint::Footprint(const Survey& survey, std::span<const Star> stars, std::string name)
    : name_(std::move(name)), wedge_(survey.wedge), stars_(stars.size()) {
    const StripeFrame frame(survey.wedge);
    for (const Star& star : stars) {
        const Vec3 towards = direction(star);
        const double magnitude = magnitude_at(star.r);
        const Within stripe = locate(frame, towards, magnitude, survey.areas.front(), rounding);
        outside_ += stripe.all() ? 0 : 1;
        outside_mu_ += stripe.mu ? 0 : 1;
        outside_nu_ += stripe.nu ? 0 : 1;
        outside_magnitudes_ += stripe.magnitude ? 0 : 1;
        const auto covers = [&](const Area& cut) {
            return locate(frame, towards, magnitude, cut, -rounding).all();
        };
        if (std::ranges::any_of(std::span(survey.areas).subspan(1), covers)) ++in_cuts_;
    }
}

std::string Footprint::describe_outside() const {
    return fmt::format("{}: {} of the {} stars lie outside stripe {} ({} in mu, {} in nu, {} in magnitude)",
                       name_, outside_, stars_, wedge_, outside_mu_, outside_nu_, outside_magnitudes_);
}

void Footprint::refuse_foreign_stars() const {
    if (static_cast<double>(outside_) <= most_strays * static_cast<double>(stars_)) return;
    throw InputError(describe_outside() +
                     "; check that they are this stripe's, and that the columns are l and b in degrees and "
                     "the distance in kpc");
}

void Footprint::warn_of_strays() const {
    if (outside_ > 0) log::warning(describe_outside() + ", and bias the likelihood");
    if (in_cuts_ > 0) {
        log::warning(fmt::format("{}: {} of the {} stars lie in a cut, and bias the likelihood", name_,
                                 in_cuts_, stars_));
    }
}

}  // namespace starstream::separation
