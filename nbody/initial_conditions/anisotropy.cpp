#include "nbody/initial_conditions/anisotropy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace starstream::nbody {
namespace {

constexpr std::size_t nodes_per_orbit = 8;
constexpr std::size_t momentum_intervals = 16;
constexpr std::size_t entries_per_orbit = momentum_intervals + 1;
constexpr int passes = 300;

/// The cosine at the edge of a cone about the radial direction, for t from 0 to 1. It makes the cones
/// about equally wide in angle.
double edge_cosine(double t) { return 1 - t * t; }

/// What one entry of h adds to a shell's density.
struct Term {
    std::size_t entry;
    double share;
};

}  // namespace

template <typename Visit>
void Anisotropy::for_each_entry(const Motion& motion, const Visit& visit) const {
    struct Cone {
        double sine;
        double weight;
    };
    static const std::array<Cone, cone_count> cones = [] {
        std::array<Cone, cone_count> all{};
        for (std::size_t j = 0; j < cone_count; ++j) {
            const double inner = edge_cosine(static_cast<double>(j) / cone_count);
            const double outer = edge_cosine(static_cast<double>(j + 1) / cone_count);
            all[j] = {std::sqrt(1 - (inner + outer) * (inner + outer) / 4), inner - outer};
        }
        return all;
    }();

    const auto beyond =
        std::partition_point(orbits_.begin() + 1, orbits_.end() - 1,
                             [&](const CircularOrbit& orbit) { return orbit.energy > motion.energy; });
    const CircularOrbit& within = beyond[-1];
    const double t = std::clamp((within.energy - motion.energy) / (within.energy - beyond->energy), 0.0, 1.0);
    const double circular = within.momentum + t * (beyond->momentum - within.momentum);
    const double tangential = motion.radius * motion.speed / circular * momentum_intervals;
    const std::size_t first = static_cast<std::size_t>(beyond - 1 - orbits_.begin()) * entries_per_orbit;
    for (std::size_t j = 0; j < cone_count; ++j) {
        const double place = std::min<double>(momentum_intervals, tangential * cones[j].sine);
        const int interval = std::min<int>(static_cast<int>(place), momentum_intervals - 1);
        const double upper = cones[j].weight * (place - interval);
        const double lower = cones[j].weight - upper;
        const std::size_t entry = first + static_cast<std::size_t>(interval);
        visit(j, entry, (1 - t) * lower);
        visit(j, entry + 1, (1 - t) * upper);
        visit(j, entry + entries_per_orbit, t * lower);
        visit(j, entry + entries_per_orbit + 1, t * upper);
    }
}

Anisotropy::Anisotropy(std::span<const WellNode> well, std::span<const Shell> shells) {
    for (std::size_t i = 0; i < well.size(); i += nodes_per_orbit) {
        const double speed2 = well[i].radius * well[i].pull;
        const double energy = well[i].psi - speed2 / 2;
        // Deep in a core, rounding leaves the energies equal.
        if (orbits_.empty() || energy < orbits_.back().energy)
            orbits_.push_back({energy, well[i].radius * std::sqrt(speed2)});
    }
    factors_.assign(orbits_.size() * entries_per_orbit, 1);

    std::vector<std::vector<Term>> terms(shells.size());
    std::vector<double> totals(factors_.size());
    for (std::size_t i = 0; i < shells.size(); ++i) {
        std::vector<double> shares(factors_.size());
        for (std::size_t k = 0; k < shells[i].motions.size(); ++k) {
            for_each_entry(shells[i].motions[k], [&](std::size_t /*cone*/, std::size_t entry, double weight) {
                shares[entry] += weight * shells[i].shares[k];
            });
        }
        for (std::size_t entry = 0; entry < shares.size(); ++entry) {
            if (shares[entry] > 0) terms[i].push_back({entry, shares[entry]});
            totals[entry] += shells[i].weight * shares[entry];
        }
    }

    // Richardson's and Lucy's iteration: each orbit is scaled by the mean, along it, of the wanted density
    // over the present one. So h stays positive and smooth, and stays 1 where nothing is amiss.
    for (int pass = 0; pass < passes; ++pass) {
        std::vector<double> wanted(factors_.size());
        double error = 0;
        double weight = 0;
        for (std::size_t i = 0; i < shells.size(); ++i) {
            double density = 0;
            for (const Term& term : terms[i]) density += term.share * factors_[term.entry];
            error += shells[i].weight * std::abs(density - 1);
            weight += shells[i].weight;
            const double scale = density > 0 ? shells[i].weight / density : 0;
            for (const Term& term : terms[i]) wanted[term.entry] += term.share * scale;
        }
        misfit_ = error / weight;
        for (std::size_t entry = 0; entry < factors_.size(); ++entry) {
            if (totals[entry] > 0) factors_[entry] *= wanted[entry] / totals[entry];
        }
    }
}

std::array<double, Anisotropy::cone_count> Anisotropy::cone_weights(const Motion& motion) const {
    std::array<double, cone_count> weights{};
    for_each_entry(motion, [&](std::size_t cone, std::size_t entry, double weight) {
        weights[cone] += weight * factors_[entry];
    });
    return weights;
}

double Anisotropy::mean_factor(const Motion& motion) const {
    const auto weights = cone_weights(motion);
    return std::accumulate(weights.begin(), weights.end(), 0.0);
}

double Anisotropy::cosine(const Motion& motion, double quantile) const {
    const auto weights = cone_weights(motion);
    double left = (1 - quantile) * std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t j = 0; j < cone_count; ++j) {
        if (left < weights[j]) {
            const double inner = edge_cosine(static_cast<double>(j) / cone_count);
            return inner +
                   (edge_cosine(static_cast<double>(j + 1) / cone_count) - inner) * (left / weights[j]);
        }
        left -= weights[j];
    }
    return 0;
}

}  // namespace starstream::nbody
