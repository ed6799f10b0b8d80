// Where the dwarf is, while most of its bodies drift away from it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nbody/gravity/formulas/frame.h"

namespace starstream::view {

/// The bodies that begin nearest to the middle of a system, and so are the last to leave it.
class Core {
public:
    /// There must be a body.
    explicit Core(std::span<const SsPhase> bodies);

    /// Their geometric median, which stays with a remnant until half of them have left it. It is finite.
    [[nodiscard]] SsPhase centre(std::span<const SsPhase> bodies) const;

    /// The radius in kpc that held half of the bodies at first.
    [[nodiscard]] double radius() const { return radius_; }

private:
    std::vector<std::uint32_t> members_;
    double radius_ = 0;
};

/// `count` of the indices from `first` to before `end`, evenly spaced.
[[nodiscard]] std::vector<std::uint32_t> evenly(std::size_t first, std::size_t end, std::size_t count);

}  // namespace starstream::view
