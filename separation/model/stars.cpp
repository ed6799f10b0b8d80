#include "separation/model/stars.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "common/error.hpp"
#include "common/log.hpp"
#include "common/rows.hpp"
#include "separation/model/model.hpp"

namespace starstream::separation {
namespace {

constexpr double pole = 90;

/// Any other heading is refused: its columns may be other quantities.
bool is_heading(std::string_view line) {
    std::string words;
    for (std::string_view word; !(word = next_word(line, " \t,;\"")).empty();)
        words += lower_case(word) + " ";
    return words == "l b r ";
}

/// A line with a count, and the rows that follow it.
struct Section {
    std::size_t line = 0;  ///< 0 for rows that no count precedes
    std::string_view text{};
    std::size_t count = 0;
    std::size_t rows = 0;
    std::size_t first_extra_line = 0;
    std::string_view last_counted_cell{};
};

Section start_section(const Row& row, const LineReader& reader) {
    const double count = row.finite(0, "the count of stars");
    if (count < 1 || count != std::floor(count)) {
        reader.fail(fmt::format("the count of stars is {}, and must be a whole number from 1", count));
    }
    if (count > limits::stars) {
        reader.fail(fmt::format("the count of stars, {}, is over the limit of {}", count, limits::stars));
    }
    return {reader.line_number(), row.text(0), static_cast<std::size_t>(count)};
}

Star read_star(const Row& row, const LineReader& reader) {
    if (row.size() != 3) {
        reader.fail(fmt::format("a star is three numbers (l, b, r) with decimal points, and this row has {}",
                                row.size()));
    }
    const Star star = {row.finite(0, "l"), row.finite(1, "b"), row.finite(2, "r")};
    if (std::abs(star.b) > pole) {
        reader.fail(
            fmt::format("the latitude is {}, and must be from -90 to 90; the columns are l, b, r", star.b));
    }
    if (star.r <= 0) reader.fail(fmt::format("the distance is {}, and must be above 0", star.r));
    return star;
}

/// A plain count below the rows of a whole file is MilkyWay@home's way to use only the first stars.
/// Any other mismatch is a fault: 8.000 may mean 8,000, and a file joined to one that lacks its last
/// line end has its count in that one's last number.
bool selects_first_rows(const Section& section) {
    const std::size_t extra = section.rows - section.count;
    const bool glued = extra >= 10 && section.last_counted_cell.ends_with(std::to_string(extra));
    return section.rows > section.count &&
           section.text.find_first_not_of("0123456789") == std::string::npos && !glued;
}

void check_count(const Section& section, const LineReader& reader) {
    if (section.line == 0 || section.rows == section.count) return;
    reader.fail_at(section.line, fmt::format("the count of stars is {}, and {} stars follow it",
                                             quote(section.text), section.rows));
}

}  // namespace

std::vector<Star> parse_stars(std::string_view text, const std::string& name) {
    LineReader reader(text, name);
    Section section;
    std::vector<Star> stars;
    while (const std::optional<std::string_view> next = next_row(reader)) {
        // Each of several joined files may bring its byte order mark, heading and count.
        const std::string_view line = row_text(without_byte_order_mark(*next));
        const Row row(line, reader);
        if (row.leading_numbers() == 0 && (line.empty() || is_heading(line))) continue;
        if (row.leading_numbers() == 0 && stars.empty())
            reader.fail(quote(line) + " is neither a count, a star nor the heading 'l b r'");
        if (row.size() == 1) {
            check_count(section, reader);
            section = start_section(row, reader);
            continue;
        }
        if (stars.size() == limits::stars) reader.fail(fmt::format("the limit is {} stars", limits::stars));
        stars.push_back(read_star(row, reader));
        if (++section.rows == section.count) section.last_counted_cell = row.text(2);
        if (section.rows == section.count + 1) section.first_extra_line = reader.line_number();
    }
    if (section.line != 0 && section.rows == stars.size() && selects_first_rows(section)) {
        log::warning(fmt::format("{}: the count is {}, so the {} rows from line {} on are ignored", name,
                                 section.count, section.rows - section.count, section.first_extra_line));
        stars.resize(section.count);
    } else if (section.rows < section.count) {
        reader.fail(fmt::format("the file ends after {} stars, and the count in line {} is {}", section.rows,
                                section.line, section.count));
    } else {
        check_count(section, reader);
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
        if (std::abs(star.b) > pole)
            throw InputError(
                fmt::format("star {}: the latitude is {}, and must be from -90 to 90", i + 1, star.b));
    }
}

std::string format_stars(std::span<const Star> stars) {
    std::string text = fmt::format("{}\n", stars.size());
    for (const Star& star : stars) text += fmt::format("{:f} {:f} {:f}\n", star.l, star.b, star.r);
    return text;
}

}  // namespace starstream::separation
