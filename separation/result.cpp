#include "separation/result.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/nan.hpp"

namespace starstream::separation {

std::vector<std::size_t> Result::hidden_streams() const {
    std::vector<std::size_t> hidden;
    for (std::size_t k = 1; k < integrals.size(); ++k) {
        if (std::abs(integrals[k]) < 1e-6 * area_integrals.front()[k]) hidden.push_back(k - 1);
    }
    return hidden;
}

std::string format_tags(std::span<const Result> results, std::size_t set_size) {
    std::string text = fmt::format("<number_WUs> {} </number_WUs>\n", results.size());
    text += fmt::format("<number_params_per_WU> {} </number_params_per_WU>\n", set_size);
    for (std::size_t set = 0; set < results.size(); ++set) {
        const auto tag = [&](const char* name, const std::string& content) {
            text +=
                fmt::format("<{0}{1}> {2}</{0}{1}>\n", name, set == 0 ? "" : std::to_string(set), content);
        };
        const auto number = [](double value) { return format_fixed(value, 15) + " "; };
        const auto streams = [&](const std::vector<double>& components) {
            std::string list;
            for (const double value : std::span(components).subspan(1)) list += " " + number(value);
            return list;
        };
        const Result& result = results[set];
        tag("background_integral", number(result.integrals.front()));
        tag("stream_integral", streams(result.integrals));
        tag("background_likelihood", number(result.component_likelihoods.front()));
        tag("stream_only_likelihood", streams(result.component_likelihoods));
        tag("search_likelihood", number(result.likelihood));
    }
    return text;
}

std::string format_fixed(double value, int decimals) {
    return fmt::format("{:.{}f}", with_plain_nan(value), decimals);
}

}  // namespace starstream::separation
