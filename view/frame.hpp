// The bodies at one step, packed for the page. view/page/film.js reads them.
//
// A frame is little-endian. It begins with the dwarf's position and velocity as six doubles. Each drawn body
// follows as six half-precision numbers, relative to those, with the stars first. So a position is good to
// 1 part in 2,000 of its distance from the dwarf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "view/core.hpp"

namespace starstream::view {

/// The nearest IEEE 754 binary16. What is too large, or not a number, becomes the largest.
[[nodiscard]] std::uint16_t to_half(double value);

/// Chooses the bodies that a run's frames show. Every span holds all the run's bodies, with the stars first.
class FramePacker {
public:
    /// Of more than `most` bodies, the stars get at least half of the places that they can fill.
    FramePacker(std::span<const SsPhase> bodies, std::size_t stars, std::size_t most);

    [[nodiscard]] std::string pack(std::span<const SsPhase> bodies) const;

    [[nodiscard]] std::size_t drawn() const { return drawn_.size(); }
    [[nodiscard]] std::size_t drawn_stars() const { return drawn_stars_; }
    [[nodiscard]] std::size_t frame_bytes() const;
    [[nodiscard]] const Core& core() const { return core_; }

private:
    Core core_;
    std::size_t drawn_stars_;
    std::vector<std::uint32_t> drawn_;
};

}  // namespace starstream::view
