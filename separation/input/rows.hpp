// Lines of numbers, as editors and spreadsheets save them.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "common/text_input.hpp"

namespace starstream::separation {

/// A spreadsheet pads short rows with separators and may put quotes around any cell.
inline constexpr std::string_view cell_separators = " \t,;\"";

/// Appends the numbers of `row`, up to any comment, and returns how many there were. A word that is no
/// finite number fails through `reader`.
std::size_t append_numbers(std::string_view row, const LineReader& reader, std::vector<double>& numbers);

/// The next line that holds more than separators and a comment, without those that lead it.
[[nodiscard]] std::optional<std::string_view> next_row(LineReader& reader);

}  // namespace starstream::separation
