// Reads histogram files; docs/file-formats.md has the format. Every fault is an InputError that
// names the file and, where there is one, the line.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "nbody/scoring/histogram.hpp"

namespace starstream::nbody {

inline constexpr std::size_t max_histogram_bytes = std::size_t{1} << 27;

/// The side of a comparison. A model needs `totalSimulated`, may be empty, and has no unused rows.
enum class HistogramRole { data, model };

[[nodiscard]] Histogram parse_histogram(std::string_view text, const std::string& name, HistogramRole role);
[[nodiscard]] Histogram read_histogram(const std::string& path, HistogramRole role);

}  // namespace starstream::nbody
