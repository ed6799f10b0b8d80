#pragma once

#include <vector>

namespace starstream {

struct QuadratureNode {
    double x;
    double weight;
};

/// The Gauss-Legendre rule of `count` nodes on [0, 1], in rising order. The weights sum to 1.
[[nodiscard]] std::vector<QuadratureNode> gauss_legendre(int count);

}  // namespace starstream
