#include "separation/bundle.hpp"

#include <fmt/core.h>

#include "common/error_context.hpp"
#include "common/rows.hpp"

namespace starstream::separation {

Bundle::Bundle(const std::vector<std::string>& words) : name_("the command line"), arguments_(words) {
    for (const std::string& word : words) {
        const std::optional<double> number = parse_number(word);
        if (!number) throw InputError(quote(word) + " is not a number");
        numbers_.push_back(*number);
    }
    if (!words.empty()) rows_.push_back({0, words.size()});
}

Bundle::Bundle(std::string_view text, const std::string& name) : name_(name) {
    LineReader reader(text, name);
    TabCheck tabs;
    while (const std::optional<std::string_view> line = next_row(reader)) {
        if (rows_.size() == limits::sets) reader.fail(fmt::format("the limit is {} sets", limits::sets));
        const Row row(*line, reader);
        tabs.check(row, row.size());
        for (std::size_t column = 0; column < row.size(); ++column) numbers_.push_back(row.finite(column));
        rows_.push_back({reader.line_number(), row.size()});
    }
    if (rows_.empty()) reader.fail("the file holds no set");
    for (std::size_t i = 0; i < rows_.front().size; ++i) arguments_.push_back(fmt::format("{}", numbers_[i]));
}

std::string Bundle::place_of(const Line& row) const {
    return row.line == 0 ? name_ : fmt::format("{}, line {}", name_, row.line);
}

std::vector<std::span<const double>> Bundle::sets(const Parameters& parameters) const {
    const std::size_t size = parameters.free.size();
    if (numbers_.size() / size > limits::sets) {
        throw InputError(fmt::format("{}: the limit is {} sets", name_, limits::sets));
    }
    for (const Line& row : rows_) {
        if (row.size % size != 0) {
            throw InputError(
                fmt::format("{}: {} numbers do not make whole sets; this parameter file's sets hold {}",
                            place_of(row), row.size, size));
        }
    }
    std::vector<std::span<const double>> sets;
    for (std::size_t first = 0; first < numbers_.size(); first += size)
        sets.push_back(std::span(numbers_).subspan(first, size));
    return sets;
}

std::vector<Model> Bundle::models(const Parameters& parameters) const {
    if (rows_.empty()) return {parameters.model};
    const std::vector<std::span<const double>> all = sets(parameters);
    std::vector<Model> models;
    for (const Line& row : rows_) {
        for (std::size_t set = 0; set < row.size / parameters.free.size(); ++set) {
            models.push_back(with_context(fmt::format("{}: set {}", place_of(row), models.size() + 1),
                                          [&] { return parameters.with(all[models.size()]); }));
        }
    }
    return models;
}

}  // namespace starstream::separation
