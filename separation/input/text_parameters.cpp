// The server's format: `key: values` lines in a fixed order.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "common/error_context.hpp"
#include "common/log.hpp"
#include "common/rows.hpp"
#include "separation/input/formats.hpp"

namespace starstream::separation {
namespace {

/// The key without its brackets, which only repeat what the format fixes.
std::string_view key_of(std::string_view line) { return trim(line.substr(0, line.find_first_of("[:"))); }

/// A spreadsheet that gives the key a cell of its own leaves one delimiter before the values.
std::string_view after_key(std::string_view rest) {
    if (rest.starts_with("\",") || rest.starts_with("\";") || rest.starts_with("\"\t")) rest.remove_prefix(1);
    return rest.substr(rest.starts_with(',') || rest.starts_with(';') ? 1 : 0);
}

class KeyedLines {
public:
    KeyedLines(std::string_view text, const std::string& name) : reader_(text, name) {}

    [[nodiscard]] bool next_is(std::string_view key) const {
        LineReader ahead = reader_;
        const std::optional<std::string_view> line = next_row(ahead);
        return line && key_of(*line) == key;
    }

    std::vector<double> numbers(std::string_view key, std::size_t count) {
        const std::optional<std::string_view> line = next_row(reader_);
        if (!line) fail(fmt::format("the file ends where {} should follow", key));
        const std::size_t colon = line->find(':');
        if (key_of(*line) != key || colon == std::string_view::npos) {
            fail(fmt::format("expected '{}:' and found {}", key, quote(*line)));
        }
        std::vector<double> values = Row(after_key(line->substr(colon + 1)), reader_).finite_numbers();
        if (values.size() != count) {
            fail(fmt::format("{} has {} numbers, and must have {}", key, values.size(), count));
        }
        return values;
    }

    double number(std::string_view key) { return numbers(key, 1).front(); }

    /// `value` of the current line as a whole number from 0 to `most`.
    [[nodiscard]] std::size_t count(double value, std::string_view key, std::size_t most) const {
        if (value < 0 || value > static_cast<double>(most) || value != std::floor(value)) {
            fail(fmt::format("{} is {}, and must be a whole number within the limits of 0 to {}", key, value,
                             most));
        }
        return static_cast<std::size_t>(value);
    }

    /// Calls `work`, and blames the current line for any refusal.
    template <typename Work>
    auto checked(const Work& work) const {
        try {
            return work();
        } catch (const InputError& error) {
            fail(error.what());
        }
    }

    void expect_end() {
        if (const std::optional<std::string_view> line = next_row(reader_)) {
            fail(fmt::format("{} follows the last area: is number_cuts too small?", quote(*line)));
        }
    }

    [[noreturn]] void fail(std::string_view cause) const { reader_.fail(cause); }

private:
    LineReader reader_;
};

class TextParser {
public:
    TextParser(std::string_view text, const std::string& name) : lines_(text, name), name_(name) {}

    Parameters parse() {
        const double version =
            lines_.next_is("parameters_version") ? lines_.number("parameters_version") : 0.01;
        read_background();
        read_streams();

        Survey& survey = result_.survey;
        const double convolve = lines_.number("convolve");
        survey.convolve = lines_.checked([&] { return truncated(convolve, "convolve"); });
        lines_.checked([&] { validate_convolve(survey.convolve); });
        if (lines_.number("sgr_coordinates") != 0) lines_.fail("sgr_coordinates must be 0");
        if (version > 0.01 && lines_.number("aux_bg_profile") != 0) ignored("aux_bg_profile");
        const double wedge = lines_.number("wedge");
        survey.wedge = lines_.checked([&] { return truncated(wedge, "wedge"); });

        read_area("");
        const std::size_t cuts = lines_.count(lines_.number("number_cuts"), "number_cuts", limits::areas - 1);
        for (std::size_t cut = 0; cut < cuts; ++cut) read_area("_cut");
        lines_.expect_end();
        with_context(name_, [&] { validate(survey); });
        choose_free_parameters();
        return result_;
    }

private:
    /// Reads the four lines of a search that follow some values: `fields`, in their order.
    void read_search(const std::string& prefix, std::string_view flag_key,
                     std::vector<FreeParameter> fields) {
        const std::vector<double> steps = lines_.numbers(prefix + "_step", fields.size());
        const std::vector<double> minima = lines_.numbers(prefix + "_min", fields.size());
        const std::vector<double> maxima = lines_.numbers(prefix + "_max", fields.size());
        const std::vector<double> flags = lines_.numbers(flag_key, fields.size());
        for (std::size_t i = 0; i < fields.size(); ++i) {
            fields[i].bounds = {steps[i], minima[i], maxima[i]};
            if (lines_.count(flags[i], flag_key, 1) == 1) flagged_.push_back(fields[i]);
            all_.push_back(fields[i]);
        }
    }

    void read_background() {
        Background& background = result_.model.background;
        const double count = lines_.number("number_parameters");
        if (count != 4 && count != 7) lines_.fail("number_parameters must be 4 or 7");

        const double weight = lines_.number("background_weight");
        old_model_ = !lines_.next_is("background_weight_step");
        (old_model_ ? background.log_weight : background.f) = weight;
        lines_.checked([&] { validate(background); });
        if (!old_model_) {
            read_search("background_weight", "optimize_background_weight",
                        {{.name = "f", .background_member = &Background::f, .value = weight}});
        }

        const std::array<std::pair<const char*, double Background::*>, 7> members = {{
            {"innerPower", &Background::inner_power},
            {"q", &Background::q},
            {"r0", old_model_ ? &Background::r0 : nullptr},
            {"outerPower", &Background::outer_power},
            {"a", nullptr},
            {"b", nullptr},
            {"c", nullptr},
        }};
        const std::vector<double> values =
            lines_.numbers("background_parameters", static_cast<std::size_t>(count));
        std::vector<FreeParameter> fields;
        for (std::size_t i = 0; i < values.size(); ++i) {
            const auto [name, member] = members.at(i);
            if (member != nullptr) background.*member = values[i];
            fields.push_back({.name = name, .background_member = member, .value = values[i]});
        }
        lines_.checked([&] { validate(background); });
        if (std::any_of(values.begin() + 4, values.end(), [](double value) { return value != 0; })) {
            ignored("background_parameters beyond the fourth");
        }
        read_search("background", "optimize_parameter", fields);
    }

    void read_streams() {
        const std::vector<double> counts = lines_.numbers("number_streams", 2);
        const std::size_t streams = lines_.count(counts[0], "number_streams", limits::streams);
        if (counts[1] != 5) lines_.fail("the second number of number_streams must be 5");
        for (std::size_t k = 0; k < streams; ++k) {
            Stream& stream = result_.model.streams.emplace_back();
            const auto field = [&](std::size_t index, double value) {
                const auto [name, member] = stream_fields.at(index);
                stream.*member = value;
                return FreeParameter{.name = name, .stream_member = member, .stream = k, .value = value};
            };
            read_search("stream_weight", "optimize_weight", {field(0, lines_.number("stream_weight"))});
            std::vector<FreeParameter> fields;
            for (const double value : lines_.numbers("stream_parameters", 5)) {
                fields.push_back(field(fields.size() + 1, value));
            }
            lines_.checked([&] { validate(stream); });
            read_search("stream", "optimize_parameter", fields);
        }
    }

    Range read_range(const char* axis, const std::string& suffix) {
        const std::vector<double> values = lines_.numbers(axis + suffix, 3);
        return lines_.checked([&] {
            const Range range = {values[0], values[1], truncated(values[2], "the count of steps")};
            validate(range, axis);
            return range;
        });
    }

    void read_area(const std::string& suffix) {
        result_.survey.areas.push_back(
            {read_range("r", suffix), read_range("mu", suffix), read_range("nu", suffix)});
    }

    void choose_free_parameters() {
        result_.free = usual_set(result_.model, old_model_);
        if (!flagged_.empty() && flagged_.size() != result_.free.size()) {
            result_.free = flagged_;
            return;
        }
        for (FreeParameter& parameter : result_.free) {
            parameter = *std::ranges::find_if(all_, [&](const FreeParameter& field) {
                return field.name == parameter.name && field.stream == parameter.stream;
            });
        }
    }

    void ignored(std::string_view what) const { log::warning(fmt::format("{}: ignoring {}", name_, what)); }

    KeyedLines lines_;
    std::string name_;
    Parameters result_;
    bool old_model_ = false;
    std::vector<FreeParameter> all_;
    std::vector<FreeParameter> flagged_;
};

}  // namespace

bool is_text_format(std::string_view text) {
    LineReader reader(text, {});
    const std::optional<std::string_view> line = next_row(reader);
    if (!line) return false;
    const std::string_view key = trim(line->substr(0, line->find(':')));
    return key == "parameters_version" || key == "number_parameters";
}

Parameters parse_text_parameters(std::string_view text, const std::string& name) {
    return TextParser(text, name).parse();
}

}  // namespace starstream::separation
