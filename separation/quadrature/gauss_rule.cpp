#include "separation/quadrature/gauss_rule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace starstream::separation {
namespace {

/// An entry beside the diagonal that moves no eigenvalue of a matrix of norm 1.
constexpr double negligible = 1e-17;
constexpr int max_sweeps = 60;

/// One implicit QR sweep with Wilkinson's shift over rows `first` to `last` of a symmetric tridiagonal
/// matrix. `top`, the first row of the eigenvectors, turns with it.
void sweep(std::vector<double>& diagonal, std::vector<double>& beside, std::vector<double>& top,
           std::size_t first, std::size_t last) {
    const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2;
    const double corner = beside[last - 1] * beside[last - 1];
    const double shift =
        diagonal[last] -
        corner / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + corner), half_gap));
    double kept = diagonal[first] - shift;
    double bulge = beside[first];
    for (std::size_t k = first; k < last; ++k) {
        const double norm = std::sqrt(kept * kept + bulge * bulge);
        const double c = norm > 0 ? kept / norm : 1;
        const double s = norm > 0 ? bulge / norm : 0;
        if (k > first) beside[k - 1] = norm;
        const double mixed = s * (diagonal[k + 1] - diagonal[k]) + 2 * c * beside[k];
        diagonal[k] += s * mixed;
        diagonal[k + 1] -= s * mixed;
        beside[k] = c * mixed - beside[k];
        kept = beside[k];
        if (k + 1 < last) {
            bulge = s * beside[k + 1];
            beside[k + 1] *= c;
        }
        const double left = top[k];
        top[k] = c * left + s * top[k + 1];
        top[k + 1] = c * top[k + 1] - s * left;
    }
}

}  // namespace

JacobiMatrix::JacobiMatrix(std::span<const WeightedPoint> atoms, std::size_t order) {
    for (const WeightedPoint& atom : atoms) mass_ += atom.weight;
    if (mass_ == 0) return;
    const auto [least, greatest] = std::ranges::minmax(atoms, {}, &WeightedPoint::position);
    half_width_ = (greatest.position - least.position) / 2;
    centre_ = least.position + half_width_;

    // Lanczos: each vector holds an orthonormal polynomial at the atoms, times the root of their share.
    std::vector<double> x;
    std::vector<double> current;
    for (const WeightedPoint& atom : atoms) {
        x.push_back(half_width_ > 0 ? (atom.position - centre_) / half_width_ : 0);
        current.push_back(std::sqrt(atom.weight / mass_));
    }
    std::vector<double> next(atoms.size());  // the polynomial before, until it is overwritten
    double norm = 0;
    while (diagonal_.size() < order) {
        double mean = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            next[i] = x[i] * current[i] - norm * next[i];
            mean += next[i] * current[i];
        }
        double squared = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            next[i] -= mean * current[i];
            squared += next[i] * next[i];
        }
        norm = std::sqrt(squared);
        diagonal_.push_back(mean);
        beside_.push_back(norm);
        if (norm < 1e-12) break;  // only rounding error is left: the atoms have no more positions
        const double inverse = 1 / norm;
        for (double& value : next) value *= inverse;
        std::swap(current, next);
    }
}

std::vector<WeightedPoint> JacobiMatrix::rule(std::size_t order) const {
    order = std::min(order, diagonal_.size());
    if (order == 0) return {};
    std::vector<double> diagonal = diagonal_;
    std::vector<double> beside = beside_;
    std::vector<double> top(order);
    top.front() = 1;
    for (std::size_t last = order - 1; last > 0; --last) {
        for (int sweeps = 0; sweeps < max_sweeps && std::abs(beside[last - 1]) > negligible; ++sweeps) {
            std::size_t first = last - 1;
            while (first > 0 && std::abs(beside[first - 1]) > negligible) --first;
            sweep(diagonal, beside, top, first, last);
        }
    }
    std::vector<WeightedPoint> points(order);
    for (std::size_t i = 0; i < order; ++i) {
        points[i] = {centre_ + half_width_ * diagonal[i], mass_ * top[i] * top[i]};
    }
    return points;
}

}  // namespace starstream::separation
