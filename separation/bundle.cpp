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

std::vector<Model> Bundle::models(const Parameters& parameters) const {
    if (rows_.empty()) return {parameters.model};
    const std::size_t size = parameters.free.size();
    if (numbers_.size() / size > limits::sets) {
        throw InputError(fmt::format("{}: the limit is {} sets", name_, limits::sets));
    }
    std::vector<Model> models;
    for (const Line& row : rows_) {
        const std::string place = row.line == 0 ? name_ : fmt::format("{}, line {}", name_, row.line);
        if (row.size % size != 0) {
            throw InputError(
                fmt::format("{}: {} numbers do not make whole sets; this parameter file's sets hold {}",
                            place, row.size, size));
        }
        for (std::size_t set = 0; set < row.size / size; ++set) {
            const std::span<const double> values = std::span(numbers_).subspan(models.size() * size, size);
            models.push_back(with_context(fmt::format("{}: set {}", place, models.size() + 1),
                                          [&] { return parameters.with(values); }));
        }
    }
    return models;
}

}  // namespace starstream::separation
