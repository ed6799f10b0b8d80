// Star files: an optional count, then a row `l b r` for each star.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace starstream::separation {

struct Star {
    double l = 0;  ///< Galactic longitude, degrees
    double b = 0;  ///< Galactic latitude, degrees
    double r = 0;  ///< the distance that its magnitude implies, kpc

    bool operator==(const Star&) const = default;
};

/// Reads one file, or several that were joined. Throws InputError, naming `name` and the line, for any
/// fault, and warns of rows beyond the count of a single file.
[[nodiscard]] std::vector<Star> parse_stars(std::string_view text, const std::string& name);

/// Throws InputError for what no star file may hold: no star, too many, or a faulty one.
void validate(std::span<const Star> stars);

/// A star file with the count, and six decimals as in the published catalogues.
[[nodiscard]] std::string format_stars(std::span<const Star> stars);

}  // namespace starstream::separation
