// Rows of numbers, as programs, editors and spreadsheets save them. Every reader of such rows is built on
// this.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "common/text_input.hpp"

namespace starstream {

/// `line` without a `#` comment, without the empty cells that a spreadsheet pads it with, and without the
/// quotes that a spreadsheet puts around leading text. Empty if nothing else is there.
[[nodiscard]] std::string_view row_text(std::string_view line);

/// The next `row_text` that is not empty.
[[nodiscard]] std::optional<std::string_view> next_row(LineReader& reader);

/// The cells of one row, which blanks, tabs, commas or semicolons separate. A cell may be in double quotes.
///
/// A comma or semicolon too many leaves an empty cell, which keeps its column and is no number. A run of
/// blanks and tabs is one separator: see `TabCheck`. A comma that could be a decimal comma, in a row that
/// has other separators too, stays in its cell, which is then no number.
class Row {
public:
    /// `text` is the reader's current line or a part of it, and must outlive the row. Faults are thrown
    /// through `reader`, and so name its file and line.
    Row(std::string_view text, const LineReader& reader);

    [[nodiscard]] std::size_t size() const { return cells_.size(); }
    /// Columns count from 0. Empty beyond the last.
    [[nodiscard]] std::string_view text(std::size_t column) const;
    /// How many cells come before the first that is no number.
    [[nodiscard]] std::size_t leading_numbers() const { return leading_numbers_; }
    /// Whether a comma separates any two of the first `columns` cells.
    [[nodiscard]] bool has_commas(std::size_t columns) const;

    /// Fails if the cell is missing, empty or no number. The message calls it `name`, or else "column N".
    [[nodiscard]] double number(std::size_t column, std::string_view name = {}) const;
    /// The same, and NaN and infinity fail too.
    [[nodiscard]] double finite(std::size_t column, std::string_view name = {}) const;
    /// Every cell, through `finite`.
    [[nodiscard]] std::vector<double> finite_numbers() const;

private:
    friend class TabCheck;

    struct Cell {
        std::string_view gap;  ///< the separators before it
        std::string_view text;
        std::optional<double> value;
    };

    void split(std::string_view text);
    void join_decimal_commas();
    [[noreturn]] void fail(std::size_t column, std::string_view name, std::string_view wanted) const;

    const LineReader* reader_;
    std::vector<Cell> cells_;
    std::size_t leading_numbers_ = 0;
};

/// Two tabs together either align a column or enclose an empty cell. A format with a fixed number of cells
/// finds the empty one by counting. A format that passes over further columns would take the next number in
/// its place, and so shows each row to one of these.
class TabCheck {
public:
    /// `row` is its reader's current line, of which the first `columns` cells are used. Fails, naming the
    /// line with the tabs, unless the rows so far show that those only align.
    void check(const Row& row, std::size_t columns);

private:
    struct Shape {
        std::size_t line = 0;
        std::size_t numbers = 0;
        std::size_t tabs = 0;
        std::size_t gap = 0;  ///< the column that may be empty
    };

    std::optional<Shape> plain_;     ///< the widest row without such tabs
    std::optional<Shape> doubtful_;  ///< the latest row with them
};

}  // namespace starstream
