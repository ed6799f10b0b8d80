#include "separation/quadrature/integrator.hpp"

#include <algorithm>
#include <utility>

#include "common/log.hpp"
#include "separation/model/densities.hpp"
#include "separation/sums/throughput.hpp"

namespace starstream::separation {
namespace {

/// A checkpoint holds nothing of an unfinished refinement, and nearly all finish within this time.
constexpr double least_refining_seconds = 0.05;

}  // namespace

Integrator::Integrator(const Survey& survey, const MagnitudeKernel& kernel, Integral method,
                       std::size_t budget)
    : kernel_(kernel), budget_(budget), grids_(make_grids(survey, kernel)) {
    if (method == Integral::fast) trees_ = make_trees(grids_);
}

void Integrator::begin(const std::vector<SepDensity>& densities) {
    const std::vector<SepDensity> before = std::exchange(densities_, densities);
    sums_.resize(densities.size() * grids_.size());
    refinements_.resize(sums_.size());
    for (std::size_t index = 0; index < sums_.size(); ++index) {
        const std::size_t row = index / grids_.size();
        if (row >= before.size() || !same_bits(before[row], densities[row])) start(index);
    }
}

bool Integrator::resume(const std::vector<SepDensity>& densities, const std::vector<PartialSum>& sums) {
    if (sums.size() != densities.size() * grids_.size()) return false;
    for (std::size_t index = 0; index < sums.size(); ++index) {
        if (!sums[index].done && sums[index].tiles >= sep_tile_count(grid_of(index).size())) return false;
    }
    begin(densities);
    for (std::size_t index = 0; index < sums.size(); ++index) {
        if (!sums[index].done && sums[index].tiles == 0) continue;
        sums_[index] = sums[index];
        refinements_[index].reset();
    }
    return true;
}

void Integrator::start(std::size_t index) {
    const SepDensity& density = density_of(index);
    PartialSum& sum = sums_[index];
    sum = {.done = density.kind == SEP_NONE || density.kind == SEP_QUADRATIC};
    if (density.kind == SEP_QUADRATIC) sum.total.add(quadratic_integral(grid_of(index), kernel_, density));
    refinements_[index].reset();
    if (!sum.done && !trees_.empty()) {
        refinements_[index] = std::make_unique<Refinement>(trees_[index % trees_.size()], density, budget_);
    }
}

bool Integrator::advance(const cl_util::Engine& engine, Sums& back_end, double seconds) {
    const Stopwatch watch;
    for (bool first = true;; first = false) {
        const auto unfinished = std::ranges::find(sums_, false, &PartialSum::done);
        if (unfinished == sums_.end()) return true;
        if (refine(engine)) {
            if (watch.seconds() > std::max(seconds, least_refining_seconds)) return false;
            continue;
        }
        // A sliver of time is not worth a batch that would leave a GPU mostly idle.
        const double left = seconds - watch.seconds();
        if (!first && left <= seconds / 4) return false;
        add_tiles(static_cast<std::size_t>(unfinished - sums_.begin()), back_end, left);
    }
}

bool Integrator::refine(const cl_util::Engine& engine) {
    std::vector<Refinement*> active;
    for (const std::unique_ptr<Refinement>& refinement : refinements_) {
        if (refinement) active.push_back(refinement.get());
    }
    if (active.empty()) return false;
    Refinement::advance(active, *engine.threads, engine.simd);
    for (std::size_t index = 0; index < sums_.size(); ++index) {
        if (!refinements_[index] || !refinements_[index]->finished()) continue;
        if (const std::optional<double> result = refinements_[index]->result()) {
            sums_[index] = {.done = true, .total = {*result}};
        } else {
            log::note("A density is too rough for the fast integral, and is summed directly.");
        }
        refinements_[index].reset();
    }
    return true;
}

void Integrator::add_tiles(std::size_t index, Sums& back_end, double seconds) {
    PartialSum& sum = sums_[index];
    const Grid& grid = grid_of(index);
    for (const double tile : back_end.tile_sums(grid, density_of(index), sum.tiles, seconds)) {
        sum.total.add(tile);
        ++sum.tiles;
    }
    sum.done = sum.tiles == sep_tile_count(grid.size());
}

double Integrator::progress() const {
    double done = 0;
    double all = 0;
    for (std::size_t index = 0; index < sums_.size(); ++index) {
        const auto tiles = static_cast<double>(sep_tile_count(grid_of(index).size()));
        const double cost = cost_of(density_of(index));
        all += cost * tiles;
        done += cost * (sums_[index].done ? tiles : static_cast<double>(sums_[index].tiles));
    }
    return all > 0 ? done / all : 0;
}

}  // namespace starstream::separation
