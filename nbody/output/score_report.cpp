#include "nbody/output/score_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

#include "nbody/output/numbers.hpp"
#include "nbody/scoring/terms.hpp"

namespace starstream::nbody {
namespace {

std::string tag(std::string_view suffix, double score) {
    return fmt::format("<search_likelihood{0}>{1}</search_likelihood{0}>\n", suffix, fixed(-score));
}

/// A table that shows only its weightiest rows; of equal ones, the first added.
class Ranking {
public:
    void add(double weight, std::string row) {
        if (weight > 0) rows_.emplace(-weight, std::move(row));
        if (rows_.size() > shown) rows_.erase(std::prev(rows_.end()));
    }

    [[nodiscard]] std::string table(std::string heading) const {
        if (rows_.empty()) return "";
        for (const auto& entry : rows_) heading += entry.second;
        return '\n' + heading;
    }

private:
    static constexpr std::size_t shown = 10;
    std::multimap<double, std::string> rows_;
};

constexpr std::string_view place_heading = "   row    lambda      beta";

std::string place(const Histogram& histogram, std::size_t k) {
    return fmt::format("{:6} {:9.3f} {:9.3f}", k + 1, histogram.bins[k].lambda, histogram.bins[k].beta);
}

std::string term_table(const Score& score) {
    std::string text = fmt::format("{:<22}{:>18}{:>9}\n", "term", "score", "share");
    const auto add = [&](std::string_view name, double value) {
        const std::string share = score.total > 0 ? fixed(100 * std::abs(value) / score.total, 1) + '%' : "";
        text += fmt::format("{:<22}{:>18}{:>9}\n", name,
                            std::isnan(value) ? "undefined" : fixed(value + 0.0, 9), share);
    };
    for (const auto& [term, value] : score.terms) add(info(term).description, value);
    add("total", score.total);
    return text;
}

std::string count_table(const Histogram& data, const Histogram& model) {
    Ranking ranking;
    for (std::size_t k = 0; k < data.bins.size(); ++k) {
        if (!data.bins[k].used) continue;
        const double seen = data.bins[k].fraction.value;
        const double made = model.bins[k].fraction.value;
        ranking.add(std::abs(made - seen),
                    fmt::format("{} {:11.6f} {:11.6f} {:+11.6f}\n", place(data, k), seen, made, made - seen));
    }
    return ranking.table(
        fmt::format("Bins whose share of the objects differs most:\n{} {:>11} {:>11} {:>11}\n", place_heading,
                    "data", "model", "difference"));
}

std::string with_error(Measurement m) {
    return m.has_value() ? fmt::format("{:.4f} +- {:.4f}", m.value, m.error) : "no value";
}

std::string statistic_table(const Histogram& data, const Histogram& model, const Score& score) {
    Ranking ranking;
    for (const TermValue& term : score.terms) {
        const TermInfo& about = info(term.term);
        if (!about.statistic) continue;
        for (const BinTerm& bin : statistic_terms(data, model, *about.statistic))
            ranking.add(bin.value, fmt::format("{}  {:<20} {:>21} {:>21} {:11.3f}\n", place(data, bin.bin),
                                               about.description, with_error(bin.data), with_error(bin.model),
                                               bin.value));
    }
    return ranking.table(fmt::format(
        "Bins that add most to the dispersions and means (velocities along the line of sight, in the "
        "Galactic standard of rest, in kpc/Gyr):\n{}  {:<20} {:>21} {:>21} {:>11}\n",
        place_heading, "term", "data", "model", "score"));
}

}  // namespace

std::string total_tag(const Score& score) { return tag("", score.total); }

std::string result_tags(const Score& score) {
    std::string text = total_tag(score);
    for (const auto& [term, value] : score.terms) text += tag(fmt::format("_{}", info(term).tag), value);
    return text;
}

std::string describe_entries(const Score& score) {
    return fmt::format(
        "The model has no value in {} of the data's {} measured entries (dispersions and means)",
        score.empty_entries, score.measured_entries);
}

std::string explain_match(const Histogram& data, const Histogram& model, const Score& score) {
    return term_table(score) + count_table(data, model) + statistic_table(data, model, score);
}

}  // namespace starstream::nbody
