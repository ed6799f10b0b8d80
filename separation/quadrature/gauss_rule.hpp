// Gauss rules of a discrete measure (Golub and Welsch 1969), from +, -, *, / and square roots alone.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace starstream::separation {

struct WeightedPoint {
    double position;
    double weight;
};

/// The Jacobi matrix of a measure: the recurrence of its orthogonal polynomials.
class JacobiMatrix {
public:
    /// Good for rules of up to `order` points. The weights of `atoms` all have one sign.
    JacobiMatrix(std::span<const WeightedPoint> atoms, std::size_t order);

    /// The rule that sums polynomials below degree 2 `order` as the atoms do. It has fewer points if the
    /// atoms have fewer positions.
    [[nodiscard]] std::vector<WeightedPoint> rule(std::size_t order) const;

private:
    double centre_ = 0;
    double half_width_ = 0;
    double mass_ = 0;
    std::vector<double> diagonal_;  ///< for the positions scaled to [-1, 1]
    std::vector<double> beside_;
};

}  // namespace starstream::separation
