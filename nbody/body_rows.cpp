#include "nbody/body_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "common/log.hpp"

namespace starstream::nbody {
namespace {

/// The usual spelling of a column's name, or nothing for any other word.
std::string_view usual_name(std::string_view word) {
    if (word == "ignore" || word == "type") return "kind";
    if (word == "m") return "mass";
    if (word == "v_x") return "vx";
    if (word == "v_y") return "vy";
    if (word == "v_z") return "vz";
    for (const std::string_view name :
         {"kind", "id", "x", "y", "z", "l", "b", "r", "vx", "vy", "vz", "mass"}) {
        if (word == name) return name;
    }
    return {};
}

}  // namespace

bool tells_kind(std::string_view name) { return usual_name(name) == "kind"; }

bool is_column_name(std::string_view name) { return !usual_name(name).empty(); }

std::optional<ColumnNames> heading_in(std::string_view line) {
    constexpr std::size_t most_names = 64;
    ColumnNames names;
    for (std::string_view word; names.size() < most_names && !(word = next_word(line, " \t,;\"#")).empty();)
        names.push_back(lower_case(word));
    const bool heading = std::ranges::count(names, "vx", usual_name) > 0 &&
                         (tells_kind(names[0]) || std::ranges::all_of(names, is_column_name));
    return heading ? std::optional(names) : std::nullopt;
}

ColumnNames last_heading(std::string_view text) {
    ColumnNames heading;
    for (text = without_byte_order_mark(text); !text.empty();) {
        if (std::optional<ColumnNames> names = heading_in(next_word(text, "\r\n")))
            heading = std::move(*names);
    }
    return heading;
}

void check_order(const ColumnNames& heading, const RowLayout& layout, const LineReader& reader) {
    std::vector<std::string_view> named;  // without units and other words
    for (const std::string& word : heading) {
        if (is_column_name(word)) named.push_back(usual_name(word));
    }
    if (std::ranges::count(named, "x") + std::ranges::count(named, "l") == 0) return;
    if (std::ranges::count(named, "id") == 0) named.insert(named.begin() + 1, "id");  // under another name

    std::vector<std::string_view> read = {"kind", "id", "x", "y", "z", "vx", "vy", "vz", "mass"};
    if (layout.velocity > layout.position + 3) read.insert(read.begin() + 5, {"l", "b", "r"});
    const auto [given, wanted] = std::ranges::mismatch(named, read);
    if (given == named.end() || wanted == read.end()) return;
    reader.fail(fmt::format("the heading has {} in place of {}; the columns must be '{}'", quote(*given),
                            quote(*wanted), fmt::join(read, " ")));
}

FirstColumn first_column_of_initial_bodies(std::string_view text) {
    text = trim(without_byte_order_mark(text));
    std::string_view line = next_word(text, "\r\n");
    if (!line.starts_with('#') && !line.starts_with("\"#")) return FirstColumn::by_values;
    while (!line.empty()) {
        if (next_word(line, " \t#,;:.|/=\"'()[]") == "type") return FirstColumn::type;
    }
    return FirstColumn::by_values;
}

void BodyRows::add(const Row& row) {
    if (bodies_.size() == max_bodies) reader_->fail(fmt::format("over the limit of {} bodies", max_bodies));
    const auto whole = [&](double value, std::string_view name) {
        if (value <= INT32_MIN - 1.0 || value >= INT32_MAX + 1.0)
            reader_->fail(fmt::format("{} does not fit in 32 bits", name));
        return static_cast<std::int32_t>(value);
    };
    const auto vector = [&](std::size_t first, const char* x, const char* y, const char* z) {
        return Vec3{row.finite(first, x), row.finite(first + 1, y), row.finite(first + 2, z)};
    };
    tabs_.check(row, std::max({layout_.id.value_or(0) + 1, layout_.position + 3, layout_.velocity + 3,
                               layout_.mass + 1}));

    Body body;
    const double first = row.finite(0);
    body.type = whole(meaning_ == FirstColumn::type ? first : std::clamp(first, -2.0, 2.0), "the type");
    zeros_ = zeros_ || body.type == 0;
    others_ = others_ || (body.type != 0 && body.type != 1);
    if (meaning_ == FirstColumn::type && zeros_)
        reader_->fail("the type is 0: a star's is positive, and a dark body's negative");
    if (meaning_ == FirstColumn::ignore && others_)
        reader_->fail("a row starts with 0, or 1 for a dark body");

    if (layout_.id) body.id = whole(row.finite(*layout_.id, "id"), "id");
    body.position = vector(layout_.position, "x", "y", "z");
    body.velocity = vector(layout_.velocity, "vx", "vy", "vz");
    body.mass = row.finite(layout_.mass, "mass");
    if (body.mass < 0) reader_->fail("mass is negative");
    bodies_.push_back(body);
}

std::vector<Body> BodyRows::finish(const std::string& name) && {
    if (meaning_ == FirstColumn::by_values && zeros_ && !others_) {
        log::note(fmt::format("{}: the first column holds only 0 and 1, so a 1 marks a dark body", name));
        meaning_ = FirstColumn::ignore;
    }
    if (meaning_ != FirstColumn::type) {
        for (Body& body : bodies_)
            body.type = plain_type(meaning_ == FirstColumn::ignore ? body.type == 1 : body.type < 0);
    }
    return std::move(bodies_);
}

}  // namespace starstream::nbody
