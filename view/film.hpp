#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace starstream::view {

/// A run's history in a fixed number of frames. When it is full, the frame that is least missed makes room.
/// The first and the last always stay.
class Film {
public:
    using Frame = std::shared_ptr<const std::string>;

    /// It holds two frames at the least.
    explicit Film(std::size_t capacity = 2);

    void add(std::int64_t step, Frame frame);

    /// Null if there is none for that step.
    [[nodiscard]] Frame frame(std::int64_t step) const;

    [[nodiscard]] std::vector<std::int64_t> steps() const;

private:
    std::size_t capacity_;
    std::map<std::int64_t, Frame> frames_;
};

}  // namespace starstream::view
