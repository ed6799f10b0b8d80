#include "nbody/scoring/histogram_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "common/error.hpp"
#include "common/rows.hpp"
#include "common/text_input.hpp"
#include "nbody/scoring/grid.hpp"
#include "nbody/scoring/sky.hpp"
#include "nbody/scoring/survey.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t most_ranges = 500;
constexpr std::int64_t widest_window = 4095;

std::optional<std::string_view> next_line(LineReader& reader) {
    while (const std::optional<std::string_view> line = next_row(reader)) {
        if (*line != "<histogram>" && *line != "</histogram>") return line;
    }
    return std::nullopt;
}

bool is_row(std::string_view line) { return line.find_first_of("0123456789+-.,;\"") == 0; }

struct Header {
    std::optional<std::int64_t> count;
    std::optional<std::int64_t> simulated;
    std::optional<double> particle_mass;
    std::optional<std::int64_t> lambda_bins;
    std::optional<std::int64_t> beta_bins;
    std::vector<LambdaRange> ranges;
    std::int64_t smoothing_window = 1;
    std::optional<Vec3> momentum;
    std::optional<Vec3> momentum_error;
    bool has_means = false;
    bool has_proper_motions = false;
    std::optional<Survey> survey;
};

/// The right-hand side of a header line.
class HeaderValue {
public:
    HeaderValue(const LineReader& reader, std::string_view key, std::string_view text)
        : reader_(reader), key_(key), text_(text) {}

    [[nodiscard]] double number() const { return finite(text_); }

    [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most = std::int64_t{1} << 53) const {
        const double value = number();
        if (value != std::floor(value)) fail("a whole number");
        if (value < static_cast<double>(least)) fail(fmt::format("at least {}", least));
        if (value > static_cast<double>(most)) fail(fmt::format("at most {}", most));
        return static_cast<std::int64_t>(value);
    }

    [[nodiscard]] Vec3 vector() const {
        const std::vector<double> numbers = list();
        if (numbers.size() != 3) fail("three numbers");
        return {numbers[0], numbers[1], numbers[2]};
    }

    [[nodiscard]] std::array<double, 2> limits() const {
        const std::vector<double> numbers = list();
        if (numbers.size() != 2) fail("two numbers");
        return {numbers[0], numbers[1]};
    }

    [[nodiscard]] std::vector<LambdaRange> ranges() const {
        const std::vector<double> limits = list();
        try {
            return pair_ranges(limits);
        } catch (const InputError& error) {
            reader_.fail(error.what());
        }
    }

    [[noreturn]] void fail(std::string_view wanted) const {
        reader_.fail(fmt::format("{} must be {}, not {}", key_, wanted, quote(text_)));
    }

private:
    [[nodiscard]] double finite(std::string_view word) const {
        const std::optional<double> value = parse_number(word);
        if (!value || !std::isfinite(*value))
            reader_.fail(fmt::format("{} has {} in place of a finite number", key_, quote(word)));
        return *value;
    }

    [[nodiscard]] std::vector<double> list() const {
        std::vector<double> numbers;
        std::string_view rest = text_;
        for (std::string_view word; !(word = next_word(rest, "{}()[],; \t")).empty();) {
            if (numbers.size() == 2 * most_ranges) fail(fmt::format("at most {} numbers", numbers.size()));
            numbers.push_back(finite(word));
        }
        return numbers;
    }

    const LineReader& reader_;
    std::string_view key_;
    std::string_view text_;
};

/// The lines that a survey needs.
constexpr std::array<std::string_view, 8> survey_keys = {"sunGCDist",    "sunHeight",  "sunVel",
                                                         "streamAngles", "leftHanded", "lambdaLimits",
                                                         "betaLimits",   "trackDegree"};

/// False if `key` is not a survey's.
bool set_survey(std::optional<Survey>& begun, std::string_view key, const HeaderValue& value) {
    Survey survey = begun.value_or(Survey{});
    ObserverFrame& frame = survey.frame;
    if (key == "sunGCDist") {
        frame.sun_distance = value.number();
    } else if (key == "sunHeight") {
        frame.sun_height = value.number();
    } else if (key == "sunVel") {
        frame.sun_velocity = value.vector();
    } else if (key == "galacticCentre") {
        frame.galactic_centre = value.vector();
    } else if (key == "streamAngles") {
        const auto [phi, theta, psi] = value.vector();
        frame.stream_angles = {phi, theta, psi};
    } else if (key == "leftHanded") {
        frame.left_handed = value.whole(0, 1) == 1;
    } else if (key == "lambdaLimits") {
        survey.lambda_limits = value.limits();
    } else if (key == "betaLimits") {
        survey.beta_limits = value.limits();
    } else if (key == "trackDegree") {
        survey.track_degree = value.whole(0, max_track_degree);
    } else {
        return false;
    }
    begun = survey;
    return true;
}

/// False if `key` is unknown.
bool set_header(Header& header, std::string_view key, const HeaderValue& value, HistogramRole role) {
    if (key == "n") {
        header.count = value.whole(role == HistogramRole::data ? 1 : 0);
    } else if (key == "totalSimulated") {
        header.simulated = value.whole(0);
    } else if (key == "massPerParticle") {
        header.particle_mass = value.number();
    } else if (key == "lambdaBins") {
        header.lambda_bins = value.whole(1, max_histogram_bins);
    } else if (key == "betaBins") {
        header.beta_bins = value.whole(1, max_histogram_bins);
    } else if (key == "EMDRange") {
        header.ranges = value.ranges();
    } else if (key == "betaDispBins") {
        header.smoothing_window = std::max<std::int64_t>(value.whole(0, widest_window), 1);
    } else if (key == "L") {
        header.momentum = value.vector();
    } else if (key == "LErr") {
        header.momentum_error = value.vector();
    } else if (key == "usage") {
        header.has_means |= value.whole(0, 1) == 1;
    } else if (key == "hasPM") {
        header.has_proper_motions = value.whole(0, 1) == 1;
    } else {
        return set_survey(header.survey, key, value) || key == "phi";  // a score does not use `phi`
    }
    return true;
}

Header read_header(std::string_view text, const std::string& name, HistogramRole role) {
    LineReader reader(text, name);
    Header header;
    std::set<std::string_view> seen;
    while (const std::optional<std::string_view> line = next_line(reader)) {
        if (is_row(*line)) continue;
        const std::size_t equals = line->find('=');
        const std::string_view key = trim(line->substr(0, equals));
        if (!seen.insert(key).second) reader.fail(fmt::format("{} is given twice", quote(key)));
        if (*line == "!") {
            header.has_means = true;
        } else if (equals == std::string_view::npos ||
                   !set_header(header, key, {reader, key, trim(line->substr(equals + 1))}, role)) {
            reader.fail(fmt::format("{} is neither a known header line nor a row", quote(*line)));
        }
    }
    for (const std::string_view key : survey_keys) {
        if (header.survey && !seen.contains(key))
            throw InputError(fmt::format(
                "{}: the header gives a part of a stream's frame, but lacks '{} = ...'", name, key));
    }
    return header;
}

/// The layout that the header announces, or else the one that the first row fits.
int layout(const Header& header, const Row& first) {
    if (header.has_means) return header.has_proper_motions ? 19 : 15;
    const auto size = static_cast<int>(first.leading_numbers());
    return size == 4 || size == 5 || size == 7 ? size : 9;
}

Bin to_bin(const Row& row, const Histogram& histogram, HistogramRole role, const LineReader& reader) {
    const auto columns = static_cast<std::size_t>(histogram.columns);
    // In the short layouts only their number tells the columns apart.
    const std::size_t numbers = row.leading_numbers();
    if ((numbers < columns && numbers == row.size()) || (numbers > columns && columns < 9))
        reader.fail(fmt::format("this row has {} columns, but {} are expected", numbers, columns));

    std::size_t next = 0;
    const double use = row.number(next++);
    if (use != 0 && use != 1) reader.fail("the first column must be 1 to use the row, or 0");
    Bin bin;
    bin.used = use == 1 || role == HistogramRole::model;
    bin.lambda = row.finite(next++);
    bin.beta = columns > 4 ? row.finite(next++) : 0;

    // An empty model from MilkyWay@home's client holds NaN, and nothing in it is read.
    const bool compared = bin.used && histogram.count > 0;
    const auto take = [&] { return compared ? row.finite(next++) : row.number(next++); };
    const auto take_measurement = [&] { return Measurement{take(), take()}; };
    bin.fraction = take_measurement();
    if (compared && bin.fraction.value < 0) reader.fail("the bin's fraction is negative");
    if (compared && role == HistogramRole::data && bin.fraction.error < 0)
        reader.fail("the fraction's error is negative; the mass term needs one in each used row");
    for (std::size_t s = 0; s < statistic_count; ++s) {
        if (histogram.has(static_cast<Statistic>(s))) bin.statistics.at(s) = take_measurement();
    }
    return bin;
}

/// Throws unless the header has all that a score needs, and the rows fill its grid.
void check_complete(const Histogram& histogram, const Header& header, HistogramRole role) {
    if (histogram.bins.empty()) histogram.refuse("there is no row of numbers");

    std::string missing;
    const auto need = [&](bool present, std::string_view key) {
        if (!present) missing += fmt::format("{}'{} = ...'", missing.empty() ? "" : ", ", key);
    };
    need(header.count.has_value(), "n");
    need(header.particle_mass.has_value(), "massPerParticle");
    need(header.simulated || role == HistogramRole::data, "totalSimulated");
    need(header.lambda_bins || histogram.columns == 4, "lambdaBins");
    need(header.beta_bins || histogram.columns == 4, "betaBins");
    if (!missing.empty()) histogram.refuse("a score needs more header lines; add " + missing);

    if (histogram.count > 0 && histogram.particle_mass <= 0)
        histogram.refuse("massPerParticle must be positive");
    if (histogram.count > 0 && histogram.simulated == 0 && role == HistogramRole::model)
        histogram.refuse("totalSimulated must be positive");
    if (std::ssize(histogram.bins) != histogram.lambda_bins * histogram.beta_bins)
        histogram.refuse(fmt::format("there are {} rows, but lambdaBins = {} and betaBins = {}",
                                     histogram.bins.size(), histogram.lambda_bins, histogram.beta_bins));
}

/// Throws unless a model can be measured as the header says.
void check_survey(const Histogram& histogram) {
    Observation observation;
    HistogramSettings settings;
    measure_like(histogram, observation, settings);
    try {
        static_cast<void>(sun_of(observation));
        static_cast<void>(Grid(settings));
    } catch (const InputError& error) {
        histogram.refuse(error.what());
    }
}

}  // namespace

Histogram parse_histogram(std::string_view text, const std::string& name, HistogramRole role) {
    const Header header = read_header(text, name, role);
    Histogram histogram;
    histogram.name = name;
    histogram.count = header.count.value_or(0);
    histogram.simulated = header.simulated.value_or(0);
    histogram.particle_mass = header.particle_mass.value_or(0);
    histogram.ranges = header.ranges;
    histogram.smoothing_window = header.smoothing_window;
    histogram.survey = header.survey;
    histogram.momentum = header.momentum;
    histogram.momentum_error = header.momentum_error;

    LineReader reader(text, name);
    TabCheck tabs;
    while (const std::optional<std::string_view> line = next_line(reader)) {
        if (!is_row(*line)) continue;
        if (std::ssize(histogram.bins) == max_histogram_bins)
            reader.fail(fmt::format("there are more rows than the limit of {}", max_histogram_bins));
        const Row row(*line, reader);
        if (histogram.bins.empty()) histogram.columns = layout(header, row);
        tabs.check(row, static_cast<std::size_t>(histogram.columns));
        histogram.bins.push_back(to_bin(row, histogram, role, reader));
    }
    histogram.lambda_bins = header.lambda_bins.value_or(std::ssize(histogram.bins));
    histogram.beta_bins = header.beta_bins.value_or(1);
    check_complete(histogram, header, role);
    check_survey(histogram);
    return histogram;
}

Histogram read_histogram(const std::string& path, HistogramRole role) {
    return parse_histogram(read_file(path, max_histogram_bytes), path, role);
}

}  // namespace starstream::nbody
