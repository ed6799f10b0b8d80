// Bundles: several sets of parameters, evaluated in order with the same files.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "separation/model/parameters.hpp"

namespace starstream::separation {

/// The numbers of a bundle. They are read before the parameter file, which says how many make a set.
class Bundle {
public:
    /// From a command line. With no numbers, the parameter file's values are the one set.
    explicit Bundle(const std::vector<std::string>& words);
    /// From a file's text, in which each line holds whole sets. `name` stands for it in messages.
    Bundle(std::string_view text, const std::string& name);

    /// What a Lua parameter file gets as `...`: a command line's numbers, or a file's first line.
    [[nodiscard]] const std::vector<std::string>& script_arguments() const { return arguments_; }

    /// One model for each set. Throws InputError, naming the set, unless all are valid.
    [[nodiscard]] std::vector<Model> models(const Parameters& parameters) const;

    /// Each set's numbers. Throws InputError unless they make whole sets.
    [[nodiscard]] std::vector<std::span<const double>> sets(const Parameters& parameters) const;

private:
    struct Line {
        std::size_t line;  ///< 0 on a command line
        std::size_t size;
    };

    [[nodiscard]] std::string place_of(const Line& row) const;

    std::string name_;
    std::vector<double> numbers_;
    std::vector<Line> rows_;
    std::vector<std::string> arguments_;
};

}  // namespace starstream::separation
