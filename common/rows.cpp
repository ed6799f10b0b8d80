#include "common/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>

namespace starstream {
namespace {

constexpr std::string_view separators = " \t,;";
constexpr std::size_t usual_cells = 20;
constexpr std::size_t most_cells = std::size_t{1} << 20;

bool is_delimiter(char c) { return c == ',' || c == ';'; }
bool is_separator(char c) { return c == ' ' || c == '\t' || is_delimiter(c); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t tabs_in(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count(text, '\t'));
}

/// Removes and returns the start of `text`, up to the first character that `ends` it.
template <typename Ends>
std::string_view take_until(std::string_view& text, Ends ends) {
    const std::string_view taken(text.begin(), std::ranges::find_if(text, ends));
    text.remove_prefix(taken.size());
    return taken;
}

std::string_view take_cell(std::string_view& text) {
    if (const std::size_t close = text.starts_with('"') ? text.find('"', 1) : std::string_view::npos;
        close != std::string_view::npos && (close + 1 == text.size() || is_separator(text[close + 1]))) {
        const std::string_view cell = trim(text.substr(1, close - 1));
        text.remove_prefix(close + 1);
        return cell;
    }
    std::string_view cell = take_until(text, is_separator);
    if (cell.ends_with('"')) cell.remove_suffix(1);  // it opened before `text`, with a key
    return cell;
}

/// Whether `whole` "," `fraction` spells a number where the decimal mark is a comma.
bool spells_decimal(std::string_view whole, std::string_view fraction) {
    return !whole.empty() && is_digit(whole.back()) && whole.find_first_of(".eE") == std::string_view::npos &&
           !fraction.empty() && is_digit(fraction.front()) && fraction.find('.') == std::string_view::npos;
}

}  // namespace

std::string_view row_text(std::string_view line) {
    if (const std::size_t mark = line.find('#');
        mark != std::string_view::npos && is_comment(line.substr(mark)))
        line = line.substr(0, mark);
    if (line.find_first_not_of(" \t,;\"") == std::string_view::npos) return {};
    line = trim(line.substr(0, line.find_last_not_of(separators) + 1));
    while (line.size() > 2 && line.ends_with("\"\"") && is_separator(line[line.size() - 3]))
        line = line.substr(0, line.find_last_not_of(separators, line.size() - 3) + 1);
    if (line.starts_with('"') && line.find_first_of("0123456789+-. \"", 1) != 1) {
        line.remove_prefix(1);
        if (line.find('"') == line.size() - 1) line.remove_suffix(1);
    }
    return line;
}

std::optional<std::string_view> next_row(LineReader& reader) {
    while (const std::optional<std::string_view> line = reader.next()) {
        // A first line such as "sep=;" tells a spreadsheet the separator.
        if (const std::string_view row = row_text(*line); !row.empty() && row != "sep=") return row;
    }
    return std::nullopt;
}

Row::Row(std::string_view text, const LineReader& reader) : reader_(&reader) {
    split(text);
    join_decimal_commas();
    while (leading_numbers_ < size() && cells_[leading_numbers_].value) ++leading_numbers_;
}

void Row::split(std::string_view text) {
    cells_.reserve(usual_cells);
    const auto add = [this](const Cell& cell) {
        if (size() == most_cells) reader_->fail(fmt::format("the row is over the limit of {} cells", size()));
        cells_.push_back(cell);
    };
    while (true) {
        const std::string_view gap = take_until(text, [](char c) { return !is_separator(c); });
        if (text.empty()) return;
        for (auto empty = std::ranges::count_if(gap, is_delimiter) - (cells_.empty() ? 0 : 1); empty > 0;
             --empty)
            add({gap, {}, std::nullopt});
        const std::string_view cell = take_cell(text);
        add({gap, cell, parse_number(cell)});
    }
}

void Row::join_decimal_commas() {
    bool other_separators = false;
    bool points = false;
    for (std::size_t i = 1; i < size() && cells_[i - 1].value && cells_[i].value; ++i)
        other_separators |= cells_[i].gap != ",";
    for (const Cell& cell : cells_) points = points || cell.text.find('.') != std::string_view::npos;

    std::size_t kept = 0;
    for (const Cell& cell : cells_) {
        if (kept > 0 && cell.gap == ",") {
            Cell& last = cells_[kept - 1];
            // Among bare commas, only a leading zero gives one away, as in 0,05 or 8,000.
            const bool padded =
                !points && cell.text.size() > 1 && cell.text[0] == '0' && is_digit(cell.text[1]);
            if ((other_separators || padded) && last.value && spells_decimal(last.text, cell.text)) {
                last = {last.gap, {last.text.begin(), cell.text.end()}, std::nullopt};
                continue;
            }
        }
        cells_[kept++] = cell;
    }
    cells_.resize(kept);
}

std::string_view Row::text(std::size_t column) const {
    return column < size() ? cells_[column].text : std::string_view();
}

bool Row::has_commas(std::size_t columns) const {
    return std::ranges::any_of(std::span(cells_).first(std::min(columns, size())),
                               [](const Cell& cell) { return cell.gap.find(',') != std::string_view::npos; });
}

double Row::number(std::size_t column, std::string_view name) const {
    const std::optional<double> value = column < size() ? cells_[column].value : std::nullopt;
    if (!value) fail(column, name, "a number");
    return *value;
}

double Row::finite(std::size_t column, std::string_view name) const {
    const std::optional<double> value = column < size() ? cells_[column].value : std::nullopt;
    if (!value || !std::isfinite(*value)) fail(column, name, "a finite number");
    return *value;
}

std::vector<double> Row::finite_numbers() const {
    std::vector<double> numbers(size());
    for (std::size_t column = 0; column < size(); ++column) numbers[column] = finite(column);
    return numbers;
}

void Row::fail(std::size_t column, std::string_view name, std::string_view wanted) const {
    const std::string cell = name.empty() ? fmt::format("column {}", column + 1) : std::string(name);
    if (column >= size()) reader_->fail(fmt::format("{} is missing: the row has {} columns", cell, size()));
    if (text(column).empty()) reader_->fail(cell + " is empty");
    const bool comma = text(column).find(',') != std::string_view::npos;
    reader_->fail(
        fmt::format("{} holds {}, which is not {}{}", cell, quote(text(column)), wanted,
                    comma ? " (write decimal points, and use one kind of separator in a row)" : ""));
}

void TabCheck::check(const Row& row, std::size_t columns) {
    const LineReader& reader = *row.reader_;
    const std::string_view line = reader.whole_line();
    if (row.leading_numbers() < 2 || line.find('\t') == std::string_view::npos) return;

    // Tabs can only enclose a cell where they are what separates all the numbers.
    const auto others = std::span(row.cells_).subspan(1, row.leading_numbers() - 1);
    if (!std::ranges::all_of(others, [](const Row::Cell& cell) {
            return tabs_in(cell.gap) > 0 && std::ranges::none_of(cell.gap, is_delimiter);
        }))
        return;
    const auto is_wide = [](const Row::Cell& cell) { return tabs_in(cell.gap) > 1; };
    if (std::ranges::all_of(others, is_wide)) return;

    const bool indented = tabs_in(line.substr(0, line.find_first_not_of(" \t"))) > 0;
    const auto wide = static_cast<std::size_t>(std::ranges::find_if(others, is_wide) - others.begin()) + 1;
    const bool inner = wide < std::min(columns, row.leading_numbers());
    const Shape shape{reader.line_number(), row.leading_numbers(), tabs_in(line), inner ? wide : 0};
    const auto refuse = [&](const Shape& faulty) {
        reader.fail_at(faulty.line,
                       fmt::format("column {} seems to be empty; fill it in or, if the tabs there "
                                   "only align the row, leave one between any two numbers",
                                   faulty.gap + 1));
    };

    if (inner || indented) {
        if (inner && shape.numbers > columns) refuse(shape);
        if (doubtful_ && doubtful_->numbers != shape.numbers)
            refuse(shape.numbers < doubtful_->numbers ? shape : *doubtful_);
        doubtful_ = shape;
    } else if (!plain_ || std::pair(shape.numbers, shape.tabs) > std::pair(plain_->numbers, plain_->tabs)) {
        plain_ = shape;
    }
    // A spreadsheet gives every row as many tabs, which a row that has more of them to align it does not.
    if (doubtful_ && plain_ && (plain_->numbers > doubtful_->numbers || plain_->tabs == doubtful_->tabs))
        refuse(*doubtful_);
}

}  // namespace starstream
