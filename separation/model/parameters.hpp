// Parameter files, Lua or text, and the flat sets of numbers that a search puts in place of their values.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "separation/model/model.hpp"

namespace starstream::separation {

/// What a text file tells a search about one value.
struct SearchBounds {
    double step = 0;
    double min = 0;
    double max = 0;
};

/// One number of a set. With both members null it has no effect.
struct FreeParameter {
    /// As in Lua: "f", "q", "r0", "innerPower"...; for a stream "epsilon", "mu", "r", "theta", "phi",
    /// "sigma".
    std::string name;
    double Background::*background_member = nullptr;
    double Stream::*stream_member = nullptr;
    std::size_t stream = 0;                ///< from 0, with stream_member
    double value = 0;                      ///< the file's
    std::optional<SearchBounds> bounds{};  ///< text files only
};

struct Parameters {
    Survey survey;
    Model model;
    std::vector<FreeParameter> free;  ///< the order of a set, as the server sends it

    /// The model with one set's values. Throws InputError for a wrong count or a refused value.
    [[nodiscard]] Model with(std::span<const double> set) const;
};

/// f and q (q and r0 in the old model), then epsilon, mu, r, theta, phi and sigma of each stream.
[[nodiscard]] std::vector<FreeParameter> usual_set(const Model& model, bool old_model);

/// A Lua parameter file that reads back to the same bits. Lua has no background weight, so an old text
/// file's goes into the streams' epsilon. Throws InputError if the model has both a disk and its own r0.
[[nodiscard]] std::string to_lua(const Survey& survey, const Model& model);

}  // namespace starstream::separation
