// The two solvers behind the earth mover's distance. Each moves all of the sources' weight into the
// sinks, whose weights are capacities, and returns the least sum of weight times distance.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace starstream::nbody {

struct Site {
    double x;
    double y;
    std::int64_t weight;  ///< positive
};

[[nodiscard]] inline double distance(const Site& a, const Site& b) {
    const double dx = a.x - b.x;
    const double dy = a.y - b.y;
    return std::sqrt(dx * dx + dy * dy);
}

/// Each side has a site or more, sorted by x. All distances are finite.
struct Transport {
    std::vector<Site> sources;
    std::vector<Site> sinks;
    std::int64_t excess = 0;  ///< the sinks' weight, which is under 2^61, less the sources'; not negative
};

/// Integers of up to `bits` bits for the numbers from 0 to `largest`.
class FixedPoint {
public:
    FixedPoint(double largest, int bits) : shift_(largest > 0 ? bits - 1 - std::ilogb(largest) : 0) {}

    [[nodiscard]] std::int64_t operator()(double x) const { return std::llround(std::ldexp(x, shift_)); }
    [[nodiscard]] double value(double units) const { return std::ldexp(units, -shift_); }

private:
    int shift_;
};

/// For sources that share one y, and sinks that share one. It makes at most 61 passes over the sites.
[[nodiscard]] double least_work_along_rows(const Transport& problem);

/// For any sites, none of them more than `farthest` apart. It stores 16 bytes for each source and sink
/// pair, and takes a time between quadratic and cubic.
[[nodiscard]] double least_work_in_plane(const Transport& problem, double farthest);

}  // namespace starstream::nbody
