#include "separation/input/rows.hpp"

#include <algorithm>
#include <cmath>

namespace starstream::separation {

std::size_t append_numbers(std::string_view row, const LineReader& reader, std::vector<double>& numbers) {
    const std::size_t mark = std::min(row.find('#'), row.size());
    if (is_comment(row.substr(mark))) row = row.substr(0, mark);
    for (std::size_t count = 0;; ++count) {
        const std::string_view word = next_word(row, cell_separators);
        if (word.empty()) return count;
        const std::optional<double> number = parse_number(word);
        if (!number || !std::isfinite(*number)) reader.fail(quote(word) + " is not a finite number");
        numbers.push_back(*number);
    }
}

std::optional<std::string_view> next_row(LineReader& reader) {
    while (const std::optional<std::string_view> line = reader.next()) {
        const std::size_t start = line->find_first_not_of(cell_separators);
        if (start != std::string_view::npos && !is_comment(line->substr(start))) return line->substr(start);
    }
    return std::nullopt;
}

}  // namespace starstream::separation
