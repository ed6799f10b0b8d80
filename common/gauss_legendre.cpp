#include "common/gauss_legendre.hpp"

#include "common/maths.hpp"

namespace starstream {

std::vector<QuadratureNode> gauss_legendre(int count) {
    // Newton's method on P_count doubles the digits of Tricomi's estimate with each pass.
    constexpr int passes = 6;
    std::vector<QuadratureNode> nodes;
    for (int i = 0; i < count; ++i) {
        double x = -maths::cospi((i + 0.75) / (count + 0.5));
        double slope = 0;
        for (int pass = 0; pass < passes; ++pass) {
            double before = 1;
            double value = x;
            for (int l = 2; l <= count; ++l) {
                const double next = ((2 * l - 1) * x * value - (l - 1) * before) / l;
                before = value;
                value = next;
            }
            slope = count * (before - x * value) / (1 - x * x);
            x -= value / slope;
        }
        nodes.push_back({(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)});
    }
    return nodes;
}

}  // namespace starstream
