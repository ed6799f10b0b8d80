#include "view/film.hpp"

#include <algorithm>
#include <utility>

namespace starstream::view {

Film::Film(std::size_t capacity) : capacity_(std::max<std::size_t>(capacity, 2)) {}

void Film::add(std::int64_t step, Frame frame) {
    frames_[step] = std::move(frame);
    if (frames_.size() <= capacity_) return;
    const std::vector<std::int64_t> held = steps();
    const auto gap_without = [&](std::size_t i) { return held[i + 1] - held[i - 1]; };
    std::size_t dropped = 1;
    for (std::size_t i = 2; i + 1 < held.size(); ++i) {
        if (gap_without(i) < gap_without(dropped)) dropped = i;
    }
    frames_.erase(held[dropped]);
}

Film::Frame Film::frame(std::int64_t step) const {
    const auto found = frames_.find(step);
    return found == frames_.end() ? nullptr : found->second;
}

std::vector<std::int64_t> Film::steps() const {
    std::vector<std::int64_t> held;
    held.reserve(frames_.size());
    for (const auto& [step, frame] : frames_) held.push_back(step);
    return held;
}

}  // namespace starstream::view
