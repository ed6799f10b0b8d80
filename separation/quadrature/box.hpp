// A box of an area, and what its shape says about a density in it before any point is evaluated.
#pragma once

#include <array>
#include <vector>

#include "separation/model/densities.h"
#include "separation/quadrature/panel.hpp"

namespace starstream::separation {

enum class Axis { shells, mu, nu };

struct Box {
    Panel<SepShell>* shells;
    Panel<SepAngle>* mu;
    Panel<SepAngle>* nu;

    [[nodiscard]] bool direct_angles() const { return mu->direct() && nu->direct(); }
    [[nodiscard]] bool direct() const { return shells->direct() && direct_angles(); }
    [[nodiscard]] double mass() const { return shells->mass() * mu->mass() * nu->mass(); }

    /// It may grow the trees, so only one thread at a time may ask.
    [[nodiscard]] std::array<Box, 2> halves(Axis axis) const;
};

/// The boxes that cover an area: one, unless some weights are negative.
[[nodiscard]] std::vector<Box> root_boxes(Trees& trees);

/// Bounds that hold at every point of a box, and where to split it.
struct Outlook {
    double nearest;   ///< the least m, R or d, in the density's units
    double farthest;  ///< the greatest
    double height;    ///< the least |z|
    bool broken;      ///< the density may have a kink or a jump in the box
    bool smooth;      ///< the guard: the two rules cannot both miss a feature
    Axis split;       ///< never a direct panel, unless all three are
};

/// `density` is a function of place.
[[nodiscard]] Outlook outlook(const Box& box, const SepFrame& frame, const SepDensity& density);

/// The most that the density reaches in the box. A halo's must not rise outward.
[[nodiscard]] double greatest_density(const Outlook& outlook, const SepDensity& density);

}  // namespace starstream::separation
