#include "separation/quadrature/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "separation/sums/sums.hpp"

namespace starstream::separation {
namespace {

/// Without a floor under the threshold, a total of 0 or a subnormal one would be refined for ever.
constexpr double least_threshold = 1e-300;
/// A box that is not evaluated counts as this many times its bound in error: there may be many.
constexpr double bound_margin = 100;
/// A round splits up to this many boxes, whose errors are within a factor of the worst.
constexpr int round_splits = 64;
constexpr double round_spread = 1e-4;
/// No rule follows a jump, so the atoms near one are summed. More than these are worth a split.
constexpr std::size_t shells_at_a_jump = 128;

/// The disk converges slowly around the Galaxy's axis, and it is integrated only once.
double tolerance(const SepDensity& density) { return density.kind == SEP_DISK ? 1e-14 : 1e-12; }

}  // namespace

Refinement::Refinement(Trees& trees, const SepDensity& density, std::size_t budget)
    : frame_(trees.frame), density_(density), budget_(budget), threshold_(least_threshold) {
    for (const Box& box : root_boxes(trees)) pending_.push_back({box, boxes_++});
}

void Refinement::advance(std::span<Refinement* const> refinements, ThreadPool& threads, Simd simd) {
    std::vector<std::pair<const Refinement*, Estimate*>> work;
    for (Refinement* refinement : refinements) {
        for (Estimate& entry : refinement->pending_) work.emplace_back(refinement, &entry);
    }
    threads.for_each(work.size(),
                     [&](std::size_t i, int) { work[i].first->estimate(*work[i].second, simd); });
    for (Refinement* refinement : refinements) {
        refinement->take_estimates();
        refinement->split_worst();
        if (refinement->finished()) refinement->finish();
    }
}

void Refinement::estimate(Estimate& entry, Simd simd) const {
    const Box& box = entry.box;
    const Outlook view = outlook(box, frame_, density_);
    entry.split = view.split;
    entry.error = std::numeric_limits<double>::infinity();
    if (density_.kind == SEP_STREAM || density_.kind == SEP_DISK) {
        const double greatest = greatest_density(view, density_);
        entry.error = greatest > 0 ? bound_margin * box.mass() * greatest : 0;
        if (entry.error <= threshold_) return;
    }

    const auto sum = [&](std::span<const SepShell> shells, std::span<const SepAngle> mu,
                         std::span<const SepAngle> nu) {
        const GridView grid = view_of(frame_, shells, mu, nu);
        return SS_SIMD_SELECT(simd, tile_sum)(density_, grid,
                                              {0, grid.size.mu * grid.size.nu, 0, grid.size.shells});
    };
    if (box.direct() ||
        (view.broken && box.direct_angles() && box.shells->atoms().size() <= shells_at_a_jump)) {
        entry.value = sum(box.shells->atoms(), box.mu->atoms(), box.nu->atoms());
        entry.error = 0;
    } else if (view.smooth) {
        entry.value = sum(box.shells->high_rule(), box.mu->high_rule(), box.nu->high_rule());
        entry.error =
            std::abs(entry.value - sum(box.shells->low_rule(), box.mu->low_rule(), box.nu->low_rule()));
    }
}

void Refinement::take_estimates() {
    for (const Estimate& entry : pending_) {
        magnitude_.add(std::abs(entry.value));
        if (entry.error > 0) {
            open_.push(entry);
        } else {
            exact_.add(entry.value);
        }
    }
    pending_.clear();
    threshold_ = std::max(least_threshold, tolerance(density_) * magnitude_.value());
}

void Refinement::split_worst() {
    if (open_.empty() || !std::isfinite(magnitude_.value()) || splits_ >= budget_) return;
    const double least_error = round_spread * open_.top().error;
    for (int count = 0; count < round_splits && !open_.empty(); ++count) {
        const Estimate worst = open_.top();
        if (worst.error <= threshold_ || worst.error < least_error) return;
        open_.pop();
        magnitude_.add(-std::abs(worst.value));
        for (const Box& half : worst.box.halves(worst.split)) pending_.push_back({half, boxes_++});
        ++splits_;
    }
}

void Refinement::finish() {
    const bool gave_up =
        !open_.empty() && open_.top().error > threshold_ && std::isfinite(magnitude_.value());
    // Popping gives an order that no library's heap layout can change.
    CompensatedSum total = exact_;
    for (; !gave_up && !open_.empty(); open_.pop()) total.add(open_.top().value);
    if (!gave_up) result_ = total.value();
    open_ = {};
}

}  // namespace starstream::separation
