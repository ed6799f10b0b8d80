#include "nbody/workunit/body_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdint>

#include "common/text_input.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 30;  // 256 for each of max_bodies

double next_number(std::string_view& line, std::string_view column, const LineReader& lines) {
    const std::string_view word = next_word(line);
    if (word.empty())
        lines.fail(fmt::format("{} is missing: a line has kind id x y z vx vy vz mass", column));
    const std::optional<double> number = parse_number(word);
    if (number && std::isfinite(*number)) return *number;
    const bool other_separator = word.find_first_of(",;") != std::string_view::npos;
    lines.fail(fmt::format("{} is {}, which is not a finite number{}", column, quote(word),
                           other_separator ? " (columns are separated by spaces or tabs)" : ""));
}

Body parse_body(std::string_view line, const LineReader& lines) {
    const auto next = [&](std::string_view column) { return next_number(line, column, lines); };
    Body body;
    body.type = plain_type(std::trunc(next("kind")) < 0);
    const double id = std::trunc(next("id"));
    if (id < INT32_MIN || id > INT32_MAX) lines.fail("id does not fit in 32 bits");
    body.id = static_cast<std::int32_t>(id);
    body.position = {next("x"), next("y"), next("z")};  // braces evaluate from left to right
    body.velocity = {next("vx"), next("vy"), next("vz")};
    body.mass = next("mass");
    if (body.mass < 0) lines.fail("mass is negative");
    return body;
}

}  // namespace

std::vector<Body> parse_body_file(std::string_view text, const std::string& name) {
    std::vector<Body> bodies;
    LineReader lines(text, name);
    while (const std::optional<std::string_view> line = lines.next()) {
        if (bodies.size() == max_bodies) lines.fail(fmt::format("over the limit of {} bodies", max_bodies));
        bodies.push_back(parse_body(*line, lines));
    }
    return bodies;
}

std::vector<Body> read_body_file(const std::string& path) {
    return parse_body_file(read_file(path, max_file_bytes), path);
}

}  // namespace starstream::nbody
