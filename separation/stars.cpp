#include "separation/stars.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "common/error.hpp"
#include "common/log.hpp"
#include "separation/input/rows.hpp"
#include "separation/model.hpp"

namespace starstream::separation {
namespace {

constexpr std::size_t max_file_bytes = 100 * limits::stars;

/// Any other heading is refused: its columns may be other quantities.
bool is_heading(std::string_view row, const LineReader& reader) {
    if (std::string_view rest = row; parse_number(next_word(rest, cell_separators))) return false;
    std::string_view rest = row;
    for (const char* const name : {"l", "b", "r", ""}) {
        if (lower_case(next_word(rest, cell_separators)) != name) {
            reader.fail(quote(row) + " is neither a count, a star nor the heading 'l b r'");
        }
    }
    return true;
}

std::size_t checked_count(double count, const LineReader& reader) {
    if (count < 1 || count != std::floor(count)) {
        reader.fail(fmt::format("the count of stars is {}, and must be a whole number from 1", count));
    }
    if (count > limits::stars) {
        reader.fail(fmt::format("the count of stars, {}, is over the limit of {}", count, limits::stars));
    }
    return static_cast<std::size_t>(count);
}

}  // namespace

std::vector<Star> read_stars(const std::string& path) {
    return parse_stars(read_file(path, max_file_bytes), path);
}

std::vector<Star> parse_stars(std::string_view text, const std::string& name) {
    LineReader reader(text, name);
    std::optional<std::size_t> count;
    std::vector<Star> stars;
    std::vector<double> numbers;
    while (const std::optional<std::string_view> row = next_row(reader)) {
        if (stars.size() == count) {
            log::warning(fmt::format("{}: the count is {}, so the rows from line {} on are ignored", name,
                                     stars.size(), reader.line_number()));
            break;
        }
        if (stars.empty() && is_heading(*row, reader)) continue;
        numbers.clear();
        append_numbers(*row, reader, numbers);
        if (numbers.size() == 1 && stars.empty() && !count) {
            count = checked_count(numbers[0], reader);
            continue;
        }
        if (numbers.size() != 3) {
            reader.fail(
                fmt::format("a star is three numbers (l, b, r) with decimal points, and this row has {}",
                            numbers.size()));
        }
        if (numbers[2] <= 0) reader.fail(fmt::format("the distance is {}, and must be above 0", numbers[2]));
        if (stars.size() == limits::stars) reader.fail(fmt::format("the limit is {} stars", limits::stars));
        stars.push_back({numbers[0], numbers[1], numbers[2]});
    }
    if (count && stars.size() < *count) {
        reader.fail(fmt::format("the file ends after {} stars, and its count is {}", stars.size(), *count));
    }
    if (stars.empty()) reader.fail("the file holds no star");
    return stars;
}

void validate(std::span<const Star> stars) {
    if (stars.empty() || stars.size() > limits::stars) {
        throw InputError(
            fmt::format("{} stars are outside the limits of 1 to {}", stars.size(), limits::stars));
    }
    for (std::size_t i = 0; i < stars.size(); ++i) {
        const Star& star = stars[i];
        if (!std::isfinite(star.l) || !std::isfinite(star.b) || !std::isfinite(star.r) || star.r <= 0) {
            throw InputError(fmt::format("star {}: l, b and r must be finite, and r above 0", i + 1));
        }
    }
}

std::string format_stars(std::span<const Star> stars) {
    std::string text = fmt::format("{}\n", stars.size());
    for (const Star& star : stars) text += fmt::format("{:f} {:f} {:f}\n", star.l, star.b, star.r);
    return text;
}

}  // namespace starstream::separation
