#include "view/frame.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace starstream::view {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t numbers_per_body = 6;
using Numbers = std::array<double, numbers_per_body>;
using Halves = std::array<std::uint16_t, numbers_per_body>;

}  // namespace

// The product moves the exponent from single precision's bias to half precision's, subnormals included.
std::uint16_t to_half(double value) {
    constexpr std::uint32_t largest = 0x7bff;
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value) * 0x1p-112F);
    const std::uint32_t magnitude = std::min(((bits & 0x7fffffff) + 0x1000) >> 13, largest);
    return static_cast<std::uint16_t>(magnitude | (bits >> 16 & 0x8000));
}

FramePacker::FramePacker(std::span<const SsPhase> bodies, std::size_t stars, std::size_t most)
    : core_(stars > 0 ? bodies.first(stars) : bodies) {
    const std::size_t dark = bodies.size() - stars;
    drawn_stars_ = std::min(stars, most - std::min(dark, most / 2));
    drawn_ = evenly(0, stars, drawn_stars_);
    const std::vector<std::uint32_t> drawn_dark =
        evenly(stars, bodies.size(), std::min(dark, most - drawn_stars_));
    drawn_.insert(drawn_.end(), drawn_dark.begin(), drawn_dark.end());
}

std::size_t FramePacker::frame_bytes() const { return sizeof(Numbers) + drawn_.size() * sizeof(Halves); }

std::string FramePacker::pack(std::span<const SsPhase> bodies) const {
    const auto centre = std::bit_cast<Numbers>(core_.centre(bodies));
    std::string frame(frame_bytes(), '\0');
    std::memcpy(frame.data(), centre.data(), sizeof centre);
    char* place = frame.data() + sizeof centre;
    for (const std::uint32_t i : drawn_) {
        const auto body = std::bit_cast<Numbers>(bodies[i]);
#pragma GCC unroll 6
        for (std::size_t k = 0; k < numbers_per_body; ++k) {
            const std::uint16_t half = to_half(body[k] - centre[k]);
            std::memcpy(place + k * sizeof half, &half, sizeof half);
        }
        place += sizeof(Halves);
    }
    return frame;
}

}  // namespace starstream::view
