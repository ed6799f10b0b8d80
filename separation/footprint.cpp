#include "separation/footprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "common/error.hpp"
#include "common/log.hpp"
#include "common/maths.hpp"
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

/// An area's ranges, widened by `margin` on both sides, in a form that needs no angle of a star.
class Bounds {
public:
    Bounds(const StripeFrame& frame, const Area& area, double margin)
        : middle_(frame.direction({(area.mu.min + area.mu.max) / 2, 0})),
          pole_(frame.axes().pole),
          half_width_((area.mu.max - area.mu.min) / 2 + margin),
          least_cosine_(maths::cos(to_radians(half_width_))),
          least_sine_(sine_of(area.nu.min - margin)),
          greatest_sine_(sine_of(area.nu.max + margin)),
          nearest_(distance_at(area.r.min - margin)),
          farthest_(distance_at(area.r.max + margin)) {}

    [[nodiscard]] Within locate(Vec3 towards, double distance) const {
        const double sine = dot(towards, pole_);
        const bool beside = dot(towards, middle_) >= least_cosine_ * length(cross(towards, pole_));
        return {half_width_ >= 180 || (half_width_ >= 0 && beside),
                sine >= least_sine_ && sine <= greatest_sine_, distance >= nearest_ && distance <= farthest_};
    }

private:
    /// It goes on rising past the poles, where no star is.
    static double sine_of(double nu) { return std::abs(nu) < 90 ? maths::sin(to_radians(nu)) : nu; }

    Vec3 middle_, pole_;
    double half_width_;                  ///< in mu
    double least_cosine_;                ///< of mu from the middle
    double least_sine_, greatest_sine_;  ///< of nu
    double nearest_, farthest_;
};

}  // namespace

Footprint::Footprint(const Survey& survey, std::span<const Star> stars, std::string name)
    : name_(std::move(name)), wedge_(survey.wedge), stars_(stars.size()) {
    const StripeFrame frame(survey.wedge);
    const Bounds whole(frame, survey.areas.front(), rounding);
    std::vector<Bounds> cuts;
    for (const Area& cut : std::span(survey.areas).subspan(1)) cuts.emplace_back(frame, cut, -rounding);
    for (const Star& star : stars) {
        const Vec3 towards = direction(star);
        const Within stripe = whole.locate(towards, star.r);
        outside_ += stripe.all() ? 0 : 1;
        outside_mu_ += stripe.mu ? 0 : 1;
        outside_nu_ += stripe.nu ? 0 : 1;
        outside_magnitudes_ += stripe.magnitude ? 0 : 1;
        const auto covers = [&](const Bounds& cut) { return cut.locate(towards, star.r).all(); };
        if (std::ranges::any_of(cuts, covers)) ++in_cuts_;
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
